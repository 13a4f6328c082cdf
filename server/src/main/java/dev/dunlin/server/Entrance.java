package dev.dunlin.server;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.protocol.wire.Home;
import dev.dunlin.protocol.wire.IoErrors;
import dev.dunlin.server.tls.CertificateFiles;
import dev.dunlin.server.tls.ServerTls;
import dev.dunlin.store.Database;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.URI;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The way in to a server.
 *
 * @param address the one for others to use
 * @param local the one for this machine, which may be unable to reach the other
 * @param tls null for plain HTTP, which never leaves loopback
 */
record Entrance(URI address, URI local, @Nullable ServerTls tls) {
    static Entrance open(InetSocketAddress bound, Exposure exposure, Database database, Home home) throws IOException {
        InetAddress listening = bound.getAddress();
        Optional<URI> advertised = exposure.advertisedAddress();
        String near = (listening.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : listening).getHostAddress();
        int port = advertised.map(URI::getPort).filter(given -> given > 0).orElse(bound.getPort());
        Optional<String> named = advertised.map(address -> address.getHost().replaceAll("[\\[\\]]", ""));
        if (listening.isLoopbackAddress() && !exposure.tls() && exposure.files() == null && advertised.isEmpty()) {
            URI plain = url(near, port, null);
            return new Entrance(plain, plain, null);
        }
        String outward = listening.isAnyLocalAddress() ? outwardAddress().orElse(near) : near;
        try {
            CertificateFiles files = exposure.files();
            String host = named.orElse(outward);
            ServerTls tls;
            if (files == null) {
                List<String> hosts = Stream.of(host, outward, near, "localhost")
                        .map(Entrance::withoutZone)
                        .distinct()
                        .toList();
                tls = ServerTls.own(database, hosts, InstantSource.system());
            } else {
                tls = ServerTls.of(files, InstantSource.system());
                host = coveredHost(tls, files, host, named.isPresent());
            }
            if (tls.pin().isPresent()) {
                Files.writeString(home.path().resolve("authority.pem"), tls.pinnedCertificate());
            }
            URI address = url(host, port, tls);
            return new Entrance(address, files == null ? url(near, bound.getPort(), tls) : address, tls);
        } catch (GeneralSecurityException e) {
            throw badInput("Cannot set up TLS: " + IoErrors.describe(e) + ".");
        }
    }

    /** Callers would turn down any host that the certificate is not for. */
    private static String coveredHost(ServerTls tls, CertificateFiles files, String host, boolean chosen)
            throws CertificateException {
        List<String> names = tls.requiredHosts().orElse(List.of(host));
        if (names.stream()
                .anyMatch(name ->
                        name.equalsIgnoreCase(host) || name.equalsIgnoreCase(host.replaceFirst("^[^.]+", "*")))) {
            return host;
        }
        return names.stream()
                .filter(name -> !chosen && !name.startsWith("*"))
                .findFirst()
                .orElseThrow(() -> badInput("The certificate in " + files.certificate() + " is not for " + host
                        + " but for " + (names.isEmpty() ? "no host at all" : String.join(", ", names))
                        + ". Name one of its hosts with --advertise."));
    }

    /** That of the first interface, since the bridges of containers and the like are added later. IPv4 if there is one. */
    private static Optional<String> outwardAddress() throws SocketException {
        List<InetAddress> found = new ArrayList<>();
        for (NetworkInterface each : NetworkInterface.networkInterfaces()
                .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
                .toList()) {
            if (each.isUp() && !each.isLoopback()) {
                each.inetAddresses()
                        .filter(address -> !address.isLinkLocalAddress())
                        .forEach(found::add);
            }
        }
        return found.stream()
                .min(Comparator.comparing(address -> address instanceof Inet6Address))
                .map(InetAddress::getHostAddress);
    }

    private static String withoutZone(String host) {
        return host.replaceFirst("%.*", "");
    }

    private static URI url(String host, int port, @Nullable ServerTls tls) {
        String place = (host.contains(":") ? "[" + withoutZone(host) + "]" : host) + ":" + port;
        return URI.create(
                tls == null
                        ? "http://" + place
                        : "https://" + place + tls.pin().map(pin -> "#" + pin).orElse(""));
    }
}
