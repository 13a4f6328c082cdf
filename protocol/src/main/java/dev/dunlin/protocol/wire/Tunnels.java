package dev.dunlin.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLSocketFactory;

/**
 * Makes sockets that reach their server through a proxy's CONNECT. The JDK's own way sends no password unless a setting
 * of the whole JVM was changed before the program's first request.
 */
final class Tunnels extends SSLSocketFactory {
    private static final int REPLY_BYTES = 16 << 10;
    private static final Map<List<Object>, Tunnels> KNOWN = new ConcurrentHashMap<>();

    private final HttpProxy proxy;
    private final SSLSocketFactory tls;

    private Tunnels(HttpProxy proxy, SSLSocketFactory tls) {
        this.proxy = proxy;
        this.tls = tls;
    }

    /** The same one each time, so that connections are used again. */
    static SSLSocketFactory through(HttpProxy proxy, SSLSocketFactory tls) {
        return KNOWN.computeIfAbsent(List.of(proxy, tls), key -> new Tunnels(proxy, tls));
    }

    /** A plain socket. The caller connects it, and then has TLS put on top. */
    @Override
    public Socket createSocket() {
        return new Socket(Proxy.NO_PROXY) {
            @Override
            public void connect(SocketAddress server, int timeoutMillis) throws IOException {
                try {
                    super.connect(proxy.address(), timeoutMillis);
                    setSoTimeout(timeoutMillis);
                    askForTunnel(this, (InetSocketAddress) server);
                } catch (IOException e) {
                    close();
                    throw e;
                }
            }
        };
    }

    private void askForTunnel(Socket socket, InetSocketAddress server) throws IOException {
        String host = server.getHostString();
        String target =
                (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + server.getPort();
        String login = proxy.authorization() == null
                ? ""
                : HttpProxy.AUTHORIZATION_HEADER + ": " + proxy.authorization() + "\r\n";
        socket.getOutputStream()
                .write(("CONNECT " + target + " HTTP/1.1\r\nHost: " + target + "\r\n" + login + "\r\n")
                        .getBytes(UTF_8));
        // Byte by byte, since what follows the blank line belongs to TLS.
        StringBuilder reply = new StringBuilder();
        while (reply.indexOf("\r\n\r\n", reply.length() - 4) < 0) {
            int next = socket.getInputStream().read();
            if (next < 0 || reply.length() > REPLY_BYTES) {
                throw new IOException("the proxy gives no answer to CONNECT");
            }
            reply.append((char) next);
        }
        String status = reply.substring(0, reply.indexOf("\r\n")).replaceFirst("^HTTP/\\S+ ", "");
        if (status.startsWith("407")) {
            throw new IOException(proxy.refusal());
        }
        if (!status.startsWith("2")) {
            throw new IOException("the proxy answers " + status);
        }
    }

    @Override
    public Socket createSocket(Socket tunnel, String host, int port, boolean autoClose) throws IOException {
        return tls.createSocket(tunnel, host, port, autoClose);
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        throw bypass();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) throws IOException {
        throw bypass();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        throw bypass();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) throws IOException {
        throw bypass();
    }

    private static IOException bypass() {
        return new IOException("the tunnel broke, and no connection may go round the proxy");
    }

    @Override
    public String[] getDefaultCipherSuites() {
        return tls.getDefaultCipherSuites();
    }

    @Override
    public String[] getSupportedCipherSuites() {
        return tls.getSupportedCipherSuites();
    }
}
