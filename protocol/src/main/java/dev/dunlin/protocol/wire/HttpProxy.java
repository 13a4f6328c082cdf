package dev.dunlin.protocol.wire;

import static dev.dunlin.api.DunlinException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.DunlinException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The proxy through which a server is reached. It only ever carries TLS, so it sees no token.
 *
 * @param authorization the value of the header {@code Proxy-Authorization}
 */
record HttpProxy(String host, int port, @Nullable String authorization) {
    static final String AUTHORIZATION_HEADER = "Proxy-Authorization";

    static Optional<HttpProxy> towards(URI server) {
        return towards(server, System.getenv());
    }

    static Optional<HttpProxy> towards(URI server, Map<String, String> environment) {
        if (!Endpoint.isSecure(server)) {
            return Optional.empty();
        }
        boolean exempt = Endpoint.isLoopback(server)
                || firstSet(environment, "no_proxy", "NO_PROXY").stream()
                        .flatMap(name ->
                                Stream.of(requireNonNull(environment.get(name)).split("[,\\s]+", -1)))
                        .anyMatch(entry -> covers(entry.toLowerCase(Locale.ROOT), server));
        return firstSet(environment, "DUNLIN_PROXY")
                .or(() -> exempt ? Optional.empty() : firstSet(environment, "https_proxy", "HTTPS_PROXY"))
                .map(name -> parse(name, requireNonNull(environment.get(name)).strip()));
    }

    private static Optional<String> firstSet(Map<String, String> environment, String... names) {
        return Stream.of(names)
                .filter(name -> !environment.getOrDefault(name, "").isBlank())
                .findFirst();
    }

    private static boolean covers(String entry, URI server) {
        String host = server.getHost().toLowerCase(Locale.ROOT);
        String name = entry.replaceFirst("^\\*?\\.", "");
        Matcher network = Pattern.compile("(.*)/(\\d|[12]\\d|3[012])").matcher(entry);
        if (network.matches()) {
            long start = ipv4(network.group(1));
            long own = ipv4(host);
            return start >= 0 && own >= 0 && (start ^ own) >> (32 - Integer.parseInt(network.group(2))) == 0;
        }
        return entry.equals("*")
                || host.equals("[" + entry + "]")
                || Stream.of(host, host + ":" + server.getPort())
                        .anyMatch(target -> !name.isEmpty() && (target.equals(name) || target.endsWith("." + name)));
    }

    /** -1 if it is not such an address. */
    private static long ipv4(String text) {
        return text.matches("\\d{1,3}(\\.\\d{1,3}){3}")
                ? Stream.of(text.split("\\.", -1)).mapToLong(Long::parseLong).reduce(0, (high, low) -> high << 8 | low)
                : -1;
    }

    private static HttpProxy parse(String variable, String text) {
        // Not read as a URI, which refuses the underscores of host names and the odd characters of passwords.
        Matcher parts = Pattern.compile(
                        "(?i)(?:http://|(?!\\w+://))(?:(.*)@)?([\\w.-]+|\\[[\\da-f:]+])(?::(\\d{1,5}))?/?")
                .matcher(text);
        try {
            if (parts.matches()) {
                int port = Integer.parseInt(requireNonNullElse(parts.group(3), "80"));
                if (port <= 65_535) {
                    return new HttpProxy(parts.group(2), port, parts.group(1) == null ? null : basic(parts.group(1)));
                }
            }
        } catch (IllegalArgumentException e) {
            // A broken escape is reported below. The text may hold a password, so no message repeats it.
        }
        throw badInput(variable + " is not a proxy's address. Write it as http://[USER:PASSWORD@]HOST:PORT.");
    }

    private static String basic(String escaped) {
        String login = URLDecoder.decode(escaped.replace("+", "%2B"), UTF_8) + (escaped.contains(":") ? "" : ":");
        return "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
    }

    InetSocketAddress address() {
        return new InetSocketAddress(host, port);
    }

    DunlinException refusal() {
        return badInput("The proxy at " + this
                + (authorization == null ? " wants a password." : " refuses the password.")
                + " Write it as http://USER:PASSWORD@" + this + ".");
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
