package dev.dunlin.server;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.server.tls.CertificateFiles;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a server shows itself to others.
 *
 * @param tls whether to use TLS on loopback too
 * @param files null for a certificate from the pool's own authority
 * @param advertised {@code HOST[:PORT]}, where others reach the server; null to work it out
 */
public record Exposure(
        boolean tls,
        @Nullable CertificateFiles files,
        @Nullable String advertised) {
    public static final Exposure DEFAULT = new Exposure(false, null, null);

    public Exposure {
        if (advertised != null) {
            parse(advertised);
        }
    }

    Optional<URI> advertisedAddress() {
        return Optional.ofNullable(advertised).map(Exposure::parse);
    }

    private static URI parse(String text) {
        try {
            URI address = new URI("https://" + text);
            if (address.getHost() != null
                    && text.equals(address.getHost() + (address.getPort() < 0 ? "" : ":" + address.getPort()))
                    && address.getPort() != 0
                    && address.getPort() <= 65_535
                    && !List.of("0.0.0.0", "[::]").contains(address.getHost())) {
                return address;
            }
        } catch (URISyntaxException e) {
            // Reported below.
        }
        throw badInput("'" + text + "' is not an address to advertise. Write it as HOST or HOST:PORT.");
    }
}
