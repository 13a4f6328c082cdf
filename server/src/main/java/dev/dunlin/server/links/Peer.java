package dev.dunlin.server.links;

import static java.util.Objects.requireNonNull;

import io.javalin.websocket.WsConfig;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.eclipse.jetty.websocket.api.Callback;
import org.eclipse.jetty.websocket.api.Session;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The other end of one socket. Sending never blocks. */
final class Peer {
    private static final Logger LOG = LoggerFactory.getLogger(Peer.class);
    private static final String ATTRIBUTE = Handler.class.getName();

    interface Handler {
        void received(byte[] frame);

        /** May be called more than once. */
        void closed();
    }

    private final Session session;
    private final AtomicLong unsentBytes = new AtomicLong();

    private Peer(Session session) {
        this.session = session;
    }

    /** Gives each new socket a handler of its own. */
    static void serve(WsConfig sockets, Function<Peer, Handler> handlers) {
        sockets.onConnect(context -> context.attribute(ATTRIBUTE, handlers.apply(new Peer(context.session))));
        sockets.onBinaryMessage(context -> {
            byte[] frame = new byte[context.data().remaining()];
            context.data().get(frame);
            try {
                requireNonNull(context.<Handler>attribute(ATTRIBUTE)).received(frame);
            } catch (RuntimeException e) {
                LOG.warn("Closing a link that sent an unreadable frame: {}", e.toString());
                context.session.disconnect();
            }
        });
        sockets.onClose(context ->
                Optional.ofNullable(context.<Handler>attribute(ATTRIBUTE)).ifPresent(Handler::closed));
        sockets.onError(context -> LOG.debug("A link broke", context.error()));
    }

    /** The result says whether the frame left, or the socket broke first. */
    CompletableFuture<Boolean> send(byte[] frame) {
        CompletableFuture<Boolean> sent = new CompletableFuture<>();
        unsentBytes.addAndGet(frame.length);
        session.sendBinary(
                ByteBuffer.wrap(frame),
                Callback.from(
                        () -> {
                            unsentBytes.addAndGet(-frame.length);
                            sent.complete(true);
                        },
                        _ -> {
                            sent.complete(false);
                            disconnect();
                        }));
        return sent;
    }

    void tell(byte[] frame) {
        var _ = send(frame);
    }

    long unsentBytes() {
        return unsentBytes.get();
    }

    void disconnect() {
        session.disconnect();
    }
}
