package dev.dunlin.cli;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.CompletableFuture;

/** Passes loopback connections on to a server. While it is stalled nothing gets through, not even a hang-up. */
final class StallingProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket();
    private volatile CompletableFuture<Boolean> open = CompletableFuture.completedFuture(true);

    StallingProxy(URI server) throws IOException {
        listener.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    connect(listener.accept(), new Socket(server.getHost(), server.getPort()));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    private void connect(Socket near, Socket far) {
        Thread.startVirtualThread(() -> relay(near, far));
        Thread.startVirtualThread(() -> relay(far, near));
    }

    private void relay(Socket from, Socket to) {
        try (from;
                to) {
            InputStream in = from.getInputStream();
            byte[] buffer = new byte[8192];
            for (int count = in.read(buffer); open.join() && count > 0; count = in.read(buffer)) {
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException hungUp) {
            // The other direction has closed both sockets.
        }
    }

    String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    void stall() {
        open = new CompletableFuture<>();
    }

    void restore() {
        open.complete(true);
    }

    @Override
    public void close() throws IOException {
        restore();
        listener.close();
    }
}
