package dev.dunlin.protocol.wire;

import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.DunlinException;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses which of a pool's servers to call. It learns of more from those that answer, so a program's calls and links share one. */
public final class Dialer {
    public static final String HEALTH_PATH = "/api/health";

    /** Lists all servers, on the replies of a pool that may have several. On a link, a text frame does. */
    public static final String SERVERS_HEADER = "Dunlin-Servers";

    /** A server that is frozen still accepts connections, so it shows only by not answering. */
    private static final int PROBE_MILLIS = 1000;

    private final Supplier<Endpoint> locator;
    private volatile List<URI> learned = List.of();
    private volatile @Nullable URI chosen;
    private volatile @Nullable URI failed;
    private volatile boolean standbySeen;
    private volatile boolean answered;

    /** @param locator asked before each call, because a server may come back at another address */
    public Dialer(Supplier<Endpoint> locator) {
        this.locator = locator;
    }

    Endpoint next() {
        Endpoint known = locator.get();
        if (known.others().isEmpty() && learned.isEmpty()) {
            return known;
        }
        List<URI> all = Stream.of(List.of(known.address()), known.others(), learned)
                .flatMap(List::stream)
                .distinct()
                .toList();
        URI address = chosen;
        if (address == null || !all.contains(address)) {
            address = all.size() == 1 ? all.get(0) : findActive(known, all);
            chosen = address;
        }
        return known.at(address, all);
    }

    /** Asks all at once, so that one which does not answer costs no time if another is active. */
    private URI findActive(Endpoint known, List<URI> all) {
        CompletableFuture<URI> active = new CompletableFuture<>();
        AtomicInteger left = new AtomicInteger(all.size());
        // Where none says that it is active, each gets a try in turn: it may only have been slow.
        URI fallback = all.get((all.indexOf(requireNonNullElse(failed, all.get(all.size() - 1))) + 1) % all.size());
        for (URI address : all) {
            Thread probe = new Thread(
                    () -> {
                        try {
                            if (isActive(known.at(address, all))) {
                                active.complete(address);
                            }
                        } finally {
                            if (left.decrementAndGet() == 0) {
                                active.complete(fallback);
                            }
                        }
                    },
                    "dunlin-probe");
            probe.setDaemon(true);
            probe.start();
        }
        return active.join();
    }

    private boolean isActive(Endpoint endpoint) {
        try {
            HttpURLConnection connection = Http.connection(endpoint, HEALTH_PATH);
            connection.setConnectTimeout(PROBE_MILLIS);
            connection.setReadTimeout(PROBE_MILLIS);
            int status = connection.getResponseCode();
            connection.disconnect();
            if (status == HttpURLConnection.HTTP_UNAVAILABLE) {
                standbySeen = true;
            }
            return status == HttpURLConnection.HTTP_OK;
        } catch (IOException | DunlinException e) {
            return false;
        }
    }

    /** Whether some server has said that it stands by, so that one is likely to be active soon. */
    boolean standbySeen() {
        return standbySeen;
    }

    /** A certificate that is turned down is final, unless it may be a stranger's at the address of a former server. */
    DunlinException explain(@Nullable Endpoint endpoint, Throwable cause) {
        if (cause.getCause() instanceof DunlinException ofProxy) {
            return ofProxy;
        }
        return Optional.ofNullable(endpoint)
                .flatMap(known -> Trust.distrust(known.address(), cause)
                        .map(reason -> new DunlinException(
                                known.others().isEmpty() || !(answered || standbySeen)
                                        ? DunlinException.Code.BAD_INPUT
                                        : DunlinException.Code.UNAVAILABLE,
                                reason,
                                cause)))
                .orElseGet(() -> Http.unreachable(endpoint, cause));
    }

    void failed(@Nullable Endpoint endpoint) {
        failed = endpoint == null ? null : endpoint.address();
        chosen = null;
    }

    void learn(Endpoint from, @Nullable String addresses) {
        answered = true;
        if (addresses == null) {
            return;
        }
        List<URI> servers = from.adopt(addresses);
        if (!servers.equals(learned)) {
            chosen = from.address();
            learned = servers;
            from.onLearning().accept(servers);
        }
    }
}
