package dev.dunlin.agent.workstation;

import java.io.EOFException;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/** A Unix socket for short questions, on which nothing waits for longer than {@link IdleSource#TIMEOUT_MILLIS}. */
final class TimedSocket implements AutoCloseable {
    private final SocketChannel channel = SocketChannel.open(java.net.StandardProtocolFamily.UNIX);
    private final Selector selector = Selector.open();

    TimedSocket(Path path) throws IOException {
        try {
            channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            if (!channel.connect(UnixDomainSocketAddress.of(path))) {
                throw silent();
            }
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    void write(ByteBuffer message) throws IOException {
        channel.write(message);
        if (message.hasRemaining()) {
            throw silent();
        }
    }

    /** Fills the buffer, and returns it. */
    ByteBuffer read(ByteBuffer message) throws IOException {
        while (message.hasRemaining()) {
            if (selector.select(_ -> {}, IdleSource.TIMEOUT_MILLIS) == 0) {
                throw silent();
            }
            if (channel.read(message) < 0) {
                throw new EOFException("it has hung up");
            }
        }
        return message;
    }

    private static IOException silent() {
        return new IOException("it does not answer");
    }

    @Override
    public void close() {
        try (channel) {
            selector.close();
        } catch (IOException e) {
            // Nothing was left to send.
        }
    }
}
