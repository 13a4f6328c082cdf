package dev.dunlin.server.links;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Role;
import dev.dunlin.protocol.wire.Endpoint;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.access.Callers;
import dev.dunlin.server.http.Gate;
import dev.dunlin.server.http.Quotas;
import dev.dunlin.store.StoreException;
import io.javalin.http.Context;
import io.javalin.websocket.WsConfig;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All open sockets. Each hears of the pool's servers, so that it knows where to turn if this one goes. */
public final class Peers {
    private static final Logger LOG = LoggerFactory.getLogger(Peers.class);
    private static final String ATTRIBUTE = Open.class.getName();

    private record Open(Peer peer, Inlet handler, Callers.Visit visit) {}

    private final Supplier<List<URI>> servers;
    private final Set<Peer> open = ConcurrentHashMap.newKeySet();

    private final Map<String, Integer> openByUser = new ConcurrentHashMap<>();
    private final int most;
    private final int mostPerUser;

    /** @param servers empty if there can be only one */
    public Peers(Supplier<List<URI>> servers, int most, int mostPerUser) {
        this.servers = servers;
        this.most = most;
        this.mostPerUser = mostPerUser;
    }

    /** Comes after the gate. */
    public void checkRoom(Context upgrade) {
        Caller caller = Gate.caller(upgrade);
        if (caller.role() != Role.ADMIN && openByUser.getOrDefault(caller.user(), 0) >= mostPerUser) {
            throw Quotas.busy(upgrade, mostPerUser, "links for user " + caller.user());
        }
        if (open.size() >= most) {
            throw Quotas.busy(upgrade, most, "links");
        }
    }

    /** Gives each new socket a handler of its own. */
    void serve(WsConfig sockets, Gate gate, BiFunction<Peer, Caller, Inlet> handlers) {
        sockets.onConnect(context -> {
            Callers.Visit visit;
            try {
                visit = gate.visit(context);
            } catch (DunlinException | StoreException e) {
                context.session.disconnect();
                return;
            }
            Peer peer = new Peer(context.session);
            context.attribute(ATTRIBUTE, new Open(peer, handlers.apply(peer, Gate.caller(context)), visit));
            open.add(peer);
            openByUser.merge(Gate.caller(context).user(), 1, Integer::sum);
            tellServers(peer);
        });
        sockets.onBinaryMessage(context -> {
            byte[] frame = new byte[context.data().remaining()];
            context.data().get(frame);
            try {
                requireNonNull(context.<Open>attribute(ATTRIBUTE)).handler().received(frame);
            } catch (RuntimeException e) {
                LOG.warn("Closing a link that sent an unreadable or forbidden frame: {}", e.toString());
                context.session.disconnect();
            }
        });
        sockets.onClose(context -> Optional.ofNullable(context.<Open>attribute(ATTRIBUTE))
                .ifPresent(closed -> {
                    open.remove(closed.peer());
                    openByUser.computeIfPresent(
                            Gate.caller(context).user(), (_, count) -> count == 1 ? null : count - 1);
                    closed.visit().close();
                    closed.handler().closed();
                }));
        sockets.onError(context -> LOG.debug("A link broke", context.error()));
    }

    public void tellServers() {
        open.forEach(this::tellServers);
    }

    private void tellServers(Peer peer) {
        List<URI> all = servers.get();
        if (!all.isEmpty()) {
            peer.tell(Endpoint.format(all));
        }
    }
}
