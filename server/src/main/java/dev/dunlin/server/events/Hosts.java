package dev.dunlin.server.events;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Which addresses a webhook may have. Hosts are compared as they are written, and never looked up for it. */
final class Hosts {
    private static final int URL_CHARS = 2000;
    private static final int LAST_PORT = 65_535;
    private static final Map<String, Integer> USUAL_PORTS = Map.of("http", 80, "https", 443);

    private Hosts() {}

    static URI url(String text) {
        return parse(text)
                .orElseThrow(() -> badInput(
                        "A webhook's URL starts with http:// or https:// and a host, has no user, password or fragment, and is at most "
                                + URL_CHARS + " characters long."));
    }

    /** An administrator's HOST or HOST:PORT, in the form in which it is stored. */
    static String entry(String text) {
        return parse("http://" + text)
                .filter(url -> text.equals(url.getRawAuthority()))
                .map(url -> host(url) + (url.getPort() < 0 ? "" : ":" + url.getPort()))
                .orElseThrow(() ->
                        badInput("'" + text + "' is not a host. Write HOST or HOST:PORT, as in ci.example.org:8443."));
    }

    private static Optional<URI> parse(String text) {
        try {
            return Optional.of(new URI(text))
                    .filter(url -> text.length() <= URL_CHARS
                            && url.getScheme() != null
                            && USUAL_PORTS.containsKey(url.getScheme())
                            && url.getHost() != null
                            && url.getRawUserInfo() == null
                            && url.getRawFragment() == null
                            && url.getPort() != 0
                            && url.getPort() <= LAST_PORT);
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }

    /** Why nothing may be posted there; empty if it may. An entry without a port stands for the scheme's usual one. */
    static Optional<String> refusal(URI url, List<String> allowed) {
        int usual = requireNonNull(USUAL_PORTS.get(url.getScheme()));
        int port = url.getPort() < 0 ? usual : url.getPort();
        String exact = host(url) + ":" + port;
        return allowed.contains(exact) || (port == usual && allowed.contains(host(url)))
                ? Optional.empty()
                : Optional.of("Webhooks may not post to " + exact
                        + ". An administrator can change that with 'dunlin webhooks allow " + exact + "'.");
    }

    private static String host(URI url) {
        return url.getHost().toLowerCase(Locale.ROOT);
    }
}
