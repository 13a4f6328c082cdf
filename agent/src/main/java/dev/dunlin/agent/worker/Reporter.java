package dev.dunlin.agent.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.api.Channel;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.locks.LockSupport;

/** Sends a worker's reports. Any thread of a task may use it, by printing. */
final class Reporter {
    private static final long FULL_PAUSE_NANOS = 100_000;

    private final SocketChannel socket;
    private final Unsent unsent;
    private boolean taskRunning;

    Reporter(SocketChannel socket, Unsent unsent) throws IOException {
        this.unsent = unsent;
        this.socket = socket;
        // A blocking channel closes for good when a thread that was interrupted writes to it.
        socket.configureBlocking(false);
    }

    synchronized void taskBegins() {
        taskRunning = true;
    }

    /** Waits for {@link #flush}, unless the buffer is full. */
    synchronized void add(WorkerWire.Report report) {
        if (unsent.full()) {
            flush();
        }
        unsent.add(report);
        taskRunning &= !(report instanceof WorkerWire.Done);
    }

    /** What is written between tasks belongs to none, and is dropped. */
    synchronized void add(Channel channel, byte[] bytes, int offset, int length) {
        for (int done = 0; taskRunning && done < length; done += WorkerWire.PIECE_BYTES) {
            add(new WorkerWire.Wrote(
                    channel, ByteBuffer.wrap(bytes, offset + done, Math.min(WorkerWire.PIECE_BYTES, length - done))));
        }
    }

    synchronized void flush() {
        try {
            for (ByteBuffer buffer = unsent.content(); buffer.hasRemaining(); ) {
                if (socket.write(buffer) == 0) {
                    LockSupport.parkNanos(FULL_PAUSE_NANOS);
                }
            }
            unsent.clear();
        } catch (IOException agentGone) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Stands in for standard output or error, so that the agent knows which task wrote what. */
    PrintStream stream(Channel channel) {
        OutputStream bytes = new OutputStream() {
            @Override
            public void write(int one) {
                write(new byte[] {(byte) one}, 0, 1);
            }

            @Override
            public void write(byte[] many, int offset, int length) {
                add(channel, many, offset, length);
                Reporter.this.flush();
            }
        };
        return new PrintStream(bytes, false, UTF_8) {
            @Override
            public void close() {
                // The next task needs it too.
            }
        };
    }
}
