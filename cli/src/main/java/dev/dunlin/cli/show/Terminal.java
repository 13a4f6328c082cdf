package dev.dunlin.cli.show;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.api.Channel;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;

/**
 * The process's two output streams, and the status line that is kept below whatever is written to them. Data goes to
 * standard output, and messages to standard error. A failure to write data is an {@link UncheckedIOException}.
 */
public final class Terminal {
    /** Java cannot tell which streams are terminals, so the launcher does. */
    private static final String TERMINALS = System.getProperty("dunlin.terminals", "");

    private static final OutputStream OUT =
            new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 64 << 10);
    private static final PrintStream ERR = new PrintStream(new FileOutputStream(FileDescriptor.err), false, UTF_8);

    private static boolean statusShown;
    private static boolean midLine;

    private Terminal() {}

    public static boolean interactive() {
        return TERMINALS.contains("err");
    }

    /** Whether standard output goes to a person. */
    public static boolean showsData() {
        return TERMINALS.contains("out");
    }

    /** A line of data. */
    public static synchronized void print(String line) {
        write(line + "\n");
        flush();
    }

    /** Data that may wait for the next {@link #print} or {@link #flush}. */
    public static void write(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        write(Channel.STDOUT, bytes, 0, bytes.length);
    }

    /** A message, on a line of its own. */
    public static synchronized void say(String message) {
        clearStatus();
        ERR.print((midLine ? "\n" : "") + message + "\n");
        midLine = false;
    }

    private static synchronized void write(Channel channel, byte[] bytes, int offset, int length) {
        if (length == 0) {
            return;
        }
        if (channel == Channel.STDERR || TERMINALS.contains("out")) {
            clearStatus();
            midLine = bytes[offset + length - 1] != '\n';
        }
        if (channel == Channel.STDERR) {
            flush(); // where both streams go to one place, they must arrive in order
            ERR.write(bytes, offset, length);
            return;
        }
        try {
            OUT.write(bytes, offset, length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (TERMINALS.contains("out")) {
            flush();
        }
    }

    public static synchronized void flush() {
        try {
            OUT.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Passes each write on at once. */
    public static OutputStream live(Channel channel) {
        return stream(channel, true);
    }

    public static OutputStream stream(Channel channel, boolean live) {
        return new OutputStream() {
            @Override
            public void write(int one) {
                write(new byte[] {(byte) one}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
                Terminal.write(channel, bytes, offset, length);
                if (live) {
                    Terminal.flush();
                }
            }
        };
    }

    /** Not shown while a task's line is unfinished, since drawing would erase it. */
    static synchronized void showStatus(String line) {
        if (!midLine) {
            ERR.print("\r" + line + "\033[K");
            statusShown = true;
        }
    }

    static synchronized void clearStatus() {
        if (statusShown) {
            ERR.print("\r\033[K");
            statusShown = false;
        }
    }
}
