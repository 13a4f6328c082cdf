package dev.dunlin.protocol.wire;

import static dev.dunlin.api.DunlinException.badInput;

import java.net.URI;
import java.net.URISyntaxException;

/**
 * Where a server listens, and the token that it wants.
 *
 * @param embedded whether the server lives inside a {@code dunlin} command and ends with it
 */
public record Endpoint(URI address, String token, boolean embedded) {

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
