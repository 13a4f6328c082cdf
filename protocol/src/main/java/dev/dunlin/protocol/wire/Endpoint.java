package dev.dunlin.protocol.wire;

import static dev.dunlin.api.DunlinException.badInput;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where a pool's servers listen, and the token that they want.
 *
 * @param others the pool's other servers
 * @param embedded whether the server lives inside a {@code dunlin} command and ends with it
 * @param onLearning is given all of the pool's servers when one of them has named them
 */
public record Endpoint(URI address, List<URI> others, String token, boolean embedded, Consumer<List<URI>> onLearning) {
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

    /** Accepts {@code host:port} as well as a URL. */
    public static URI parseAddress(String text) {
        String url = text.strip().contains("://") ? text.strip() : "http://" + text.strip();
        try {
            URI address = new URI(url);
            if (address.getHost() != null && address.getPort() <= 65_535 && "http".equals(address.getScheme())) {
                return address;
            }
        } catch (URISyntaxException e) {
            // Reported below, like any other text that is no address.
        }
        throw badInput("'" + text + "' is not a server's address. Write it as http://127.0.0.1:7717.");
    }

    public String authorization() {
        return "Bearer " + token;
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
