package dev.dunlin.protocol.wire;

import static dev.dunlin.api.DunlinException.badInput;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where a pool's servers listen, and the token that they want. An address may carry a pin as its fragment, as in
 * {@code https://host:7717#PIN}, so that whatever passes the address on also says whom to trust there.
 *
 * @param others the pool's other servers
 * @param embedded whether the server lives inside a {@code dunlin} command and ends with it
 * @param onLearning is given all of the pool's servers when one of them has named them
 */
public record Endpoint(URI address, List<URI> others, String token, boolean embedded, Consumer<List<URI>> onLearning) {
    /** A certificate's SHA-256, in the Base64 of URLs. */
    private static final Pattern PIN = Pattern.compile("[\\w-]{43}");

    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[(::|(0:){7})1]");

    public Endpoint(URI address, String token, boolean embedded) {
        this(address, List.of(), token, embedded, servers -> {});
    }

    /** The same pool, at one of these addresses. */
    public Endpoint at(URI chosen, List<URI> all) {
        return new Endpoint(
                chosen,
                all.stream().filter(other -> !other.equals(chosen)).distinct().toList(),
                token,
                embedded,
                onLearning);
    }

    /** @param addresses with commas between them */
    public static Endpoint parse(String addresses, String token, boolean embedded) {
        List<URI> all = parseAddresses(addresses);
        return new Endpoint(all.get(0), token, embedded).at(all.get(0), all);
    }

    static List<URI> parseAddresses(String text) {
        return Stream.of(text.split(",", -1)).map(Endpoint::parseAddress).toList();
    }

    public static String format(List<URI> addresses) {
        return addresses.stream().map(URI::toString).collect(Collectors.joining(","));
    }

    public List<URI> addresses() {
        return Stream.concat(Stream.of(address), others.stream()).toList();
    }

    /** Accepts {@code host:port} as well as a URL. That means plain HTTP only on loopback, and without a pin. */
    public static URI parseAddress(String text) {
        String given = text.strip();
        boolean bare = !given.contains("://");
        URI address = url(bare ? "https://" + given : given)
                .orElseThrow(() -> badInput("'" + text
                        + "' is not a server's address. Write it as http://127.0.0.1:7717 or https://host:7717#PIN."));
        String pin = address.getFragment();
        if (pin != null && !(isSecure(address) && PIN.matcher(pin).matches())) {
            throw badInput("'" + text + "' has no valid pin. A pin is the 43 characters after the # of an https"
                    + " address; copy the whole address from the server.");
        }
        if (!isSecure(address) && !isLoopback(address)) {
            throw badInput("'" + text + "' would send the token over the network in the clear. Use the https address"
                    + " that the server prints.");
        }
        return bare && pin == null && isLoopback(address) ? URI.create("http://" + given) : address;
    }

    private static Optional<URI> url(String text) {
        try {
            return Optional.of(new URI(text))
                    .filter(url -> url.getHost() != null && url.getPort() <= 65_535)
                    .filter(url -> isSecure(url) || "http".equals(url.getScheme()));
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }

    public static boolean isSecure(URI address) {
        return "https".equals(address.getScheme());
    }

    /** Judged by the text alone, since whoever answers for a name can make it mean anything. */
    public static boolean isLoopback(URI address) {
        return LOOPBACK.matcher(address.getHost()).matches();
    }

    /** Reads addresses that a server has named. None is trusted on easier terms than this endpoint's own. */
    List<URI> adopt(String addresses) {
        String pin = address.getFragment();
        return Stream.of(addresses.split(",", -1))
                .flatMap(text -> url(text.strip()).stream())
                .filter(other -> isSecure(other) || (!isSecure(address) && isLoopback(other)))
                .map(other -> pin == null ? other : URI.create("https://" + other.getRawAuthority() + "#" + pin))
                .distinct()
                .toList();
    }

    public String authorization() {
        return "Bearer " + token;
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
