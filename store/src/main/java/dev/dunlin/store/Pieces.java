package dev.dunlin.store;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A file that comes piece by piece, as one stream. */
public final class Pieces extends InputStream {
    public interface Source {
        /** Null after the last. */
        byte @Nullable [] next() throws IOException;
    }

    private final Source source;
    private @Nullable ByteArrayInputStream current = new ByteArrayInputStream(new byte[0]);

    public Pieces(Source source) {
        this.source = source;
    }

    private InputStream unread() throws IOException {
        while (current != null && current.available() == 0) {
            byte[] piece = source.next();
            current = piece == null ? null : new ByteArrayInputStream(piece);
        }
        return current == null ? nullInputStream() : current;
    }

    @Override
    public int read() throws IOException {
        return unread().read();
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        return unread().read(buffer, offset, length);
    }
}
