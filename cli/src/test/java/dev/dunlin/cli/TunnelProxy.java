package dev.dunlin.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An HTTP proxy that wants a password, and leads to one port on loopback whatever host it is asked for. */
final class TunnelProxy implements AutoCloseable {
    static final String LOGIN = "worker:open-sesame";

    final List<String> tunnels = new CopyOnWriteArrayList<>();
    private final ServerSocket socket = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final int target;

    TunnelProxy(int target) throws IOException {
        this.target = target;
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket caller = socket.accept();
                    Thread.startVirtualThread(() -> serve(caller));
                }
            } catch (IOException e) {
                // Closed.
            }
        });
    }

    String url(String login) {
        return "http://" + login + "@127.0.0.1:" + socket.getLocalPort();
    }

    private void serve(Socket caller) {
        try (caller) {
            List<String> head = new BufferedReader(new InputStreamReader(caller.getInputStream(), UTF_8))
                    .lines()
                    .takeWhile(line -> !line.isEmpty())
                    .toList();
            if (!head.contains(
                    "Proxy-Authorization: Basic " + Base64.getEncoder().encodeToString(LOGIN.getBytes(UTF_8)))) {
                caller.getOutputStream()
                        .write("HTTP/1.1 407 No\r\nProxy-Authenticate: Basic realm=\"x\"\r\nContent-Length: 0\r\n\r\n"
                                .getBytes(UTF_8));
                return;
            }
            tunnels.add(String.join("\n", head));
            try (Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
                caller.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
                Thread.startVirtualThread(() -> copy(server, caller));
                copy(caller, server);
            }
        } catch (IOException | UncheckedIOException e) {
            // The caller has gone.
        }
    }

    private static void copy(Socket from, Socket to) {
        try (to) {
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException e) {
            // One side has gone, and now the other learns of it.
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
