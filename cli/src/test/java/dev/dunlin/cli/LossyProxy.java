package dev.dunlin.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.atomic.AtomicBoolean;

/** Passes loopback connections on to a server, but hangs up instead of delivering the first "201 Created". */
final class LossyProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket();
    private final AtomicBoolean lost = new AtomicBoolean();

    LossyProxy(URI server) throws IOException {
        listener.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    Socket upstream = new Socket(server.getHost(), server.getPort());
                    Thread.startVirtualThread(() -> relay(client, upstream));
                    Thread.startVirtualThread(() -> relay(upstream, client));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    boolean lostAReply() {
        return lost.get();
    }

    private void relay(Socket from, Socket to) {
        try (from;
                to) {
            byte[] buffer = new byte[8192];
            for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                if (new String(buffer, 0, count, UTF_8).startsWith("HTTP/1.1 201") && !lost.getAndSet(true)) {
                    return;
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException hungUp) {
            // The other direction has closed both sockets.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
