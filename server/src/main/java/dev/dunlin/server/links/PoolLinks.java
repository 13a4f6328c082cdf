package dev.dunlin.server.links;

import dev.dunlin.api.Limits;
import dev.dunlin.server.http.Gate;
import io.javalin.websocket.WsConfig;
import java.util.function.BiFunction;

/** The sockets that child pools open. */
public final class PoolLinks {
    private PoolLinks() {}

    /** @param children is given each child's name, as its credential has it */
    public static void serve(WsConfig sockets, Gate gate, Peers peers, BiFunction<String, Outlet, Inlet> children) {
        peers.serve(
                sockets,
                gate,
                (peer, caller) -> children.apply(caller.credential().label(), bounded(peer)));
    }

    /** A child could confirm what it has never read. */
    private static Outlet bounded(Peer peer) {
        return Outlet.of(
                frame -> {
                    if (peer.unsentBytes() > Limits.UNSENT_BYTES) {
                        peer.disconnect();
                    } else {
                        peer.tell(frame);
                    }
                },
                peer::disconnect);
    }
}
