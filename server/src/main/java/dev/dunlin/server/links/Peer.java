package dev.dunlin.server.links;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.jetty.websocket.api.Callback;
import org.eclipse.jetty.websocket.api.Session;

/** The other end of one socket. Sending never blocks. */
final class Peer implements Outlet {
    private final Session session;
    private final AtomicLong unsentBytes = new AtomicLong();

    Peer(Session session) {
        this.session = session;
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

    @Override
    public void tell(byte[] frame) {
        var _ = send(frame);
    }

    void tell(String text) {
        session.sendText(text, Callback.NOOP);
    }

    long unsentBytes() {
        return unsentBytes.get();
    }

    @Override
    public void disconnect() {
        session.disconnect();
    }
}
