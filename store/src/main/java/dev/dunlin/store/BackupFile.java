package dev.dunlin.store;

import static dev.dunlin.api.DunlinException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.wire.Blobs;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a backup: a header, the blobs, the tables, and the SHA-256 of all that. A flag before each blob, piece,
 * table and row says that there is one more. Values carry their type, so the file does not depend on the database.
 */
final class BackupFile {
    /** What belongs to the running servers, or is held in another way: the format in the header, and blobs as files. */
    private static final Set<String> LEFT_OUT = Set.of("lease", "fence", "servers", "blobs", "blob_pieces");

    private static final byte[] MAGIC = "dunlin backup\n".getBytes(UTF_8);
    private static final int LAYOUT = 1;
    private static final int DIGEST_BYTES = 32;
    private static final int BUFFER_BYTES = 1 << 16;

    private BackupFile() {}

    /** @param format of the store */
    record Header(int format, long takenAtMillis) {}

    static List<String> tables(int format) {
        return Migrations.tables(format).stream()
                .filter(table -> !LEFT_OUT.contains(table))
                .toList();
    }

    static boolean isOne(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (InputStream content = Files.newInputStream(file)) {
            return Arrays.equals(content.readNBytes(MAGIC.length), MAGIC);
        }
    }

    static final class Writer {
        private final MessageDigest digest = Blobs.newDigest();
        private final OutputStream file;
        private final DataOutputStream out;

        Writer(OutputStream file, Header header) throws IOException {
            this.file = file;
            out = new DataOutputStream(new BufferedOutputStream(new DigestOutputStream(file, digest), BUFFER_BYTES));
            out.write(MAGIC);
            out.writeInt(LAYOUT);
            out.writeInt(header.format());
            out.writeLong(header.takenAtMillis());
        }

        void more(boolean more) throws IOException {
            out.writeBoolean(more);
        }

        void value(@Nullable Object value) throws IOException {
            switch (value) {
                case null -> out.write('-');
                case Boolean flag -> value(flag ? 1 : 0);
                case Double real -> {
                    out.write('r');
                    out.writeDouble(real);
                }
                case Number whole -> {
                    out.write('n');
                    out.writeLong(whole.longValue());
                }
                case String text -> bytes('t', text.getBytes(UTF_8));
                case byte[] bytes -> bytes('b', bytes);
                default -> throw new IllegalArgumentException("A backup cannot hold a " + value.getClass());
            }
        }

        private void bytes(char type, byte[] bytes) throws IOException {
            out.write(type);
            out.writeInt(bytes.length);
            out.write(bytes);
        }

        void finish() throws IOException {
            out.flush();
            file.write(digest.digest());
        }
    }

    /** Checks the whole file before it gives out any of it. */
    static final class Reader implements Closeable {
        private final Path file;
        private final FileChannel channel;
        private final DataInputStream in;
        private final Header header;

        Reader(Path file) throws IOException {
            this.file = file;
            if (Files.size(file) == 0 || !isOne(file)) {
                throw badInput(file + " is not a backup of Dunlin.");
            }
            channel = FileChannel.open(file);
            try {
                boolean whole = isWhole();
                in = new DataInputStream(
                        new BufferedInputStream(Channels.newInputStream(channel.position(MAGIC.length)), BUFFER_BYTES));
                if (!whole) {
                    throw damaged();
                }
                int layout = in.readInt();
                header = new Header(in.readInt(), in.readLong());
                if (layout > LAYOUT || header.format() > Migrations.FORMAT) {
                    throw badInput(
                            file + " was made by a newer version of Dunlin. Upgrade Dunlin; nothing was changed.");
                }
            } catch (IOException | RuntimeException e) {
                channel.close();
                throw e;
            }
        }

        private boolean isWhole() throws IOException {
            MessageDigest digest = Blobs.newDigest();
            InputStream all = Channels.newInputStream(channel);
            for (long left = channel.size() - DIGEST_BYTES; left > 0; left -= BUFFER_BYTES) {
                digest.update(all.readNBytes((int) Math.min(left, BUFFER_BYTES)));
            }
            return Arrays.equals(digest.digest(), all.readNBytes(DIGEST_BYTES));
        }

        DunlinException damaged() {
            return badInput(file + " is cut short or damaged. Nothing was changed.");
        }

        Header header() {
            return header;
        }

        boolean more() throws IOException {
            return in.readBoolean();
        }

        @Nullable
        Object value() throws IOException {
            return switch (in.readByte()) {
                case '-' -> null;
                case 'r' -> (Object) in.readDouble();
                case 'n' -> (Object) in.readLong();
                case 't' -> new String(bytes(), UTF_8);
                case 'b' -> bytes();
                default -> throw damaged();
            };
        }

        <T> T value(Class<T> type) throws IOException {
            Object value = value();
            if (value == null || !type.isInstance(value)) {
                throw damaged();
            }
            return type.cast(value);
        }

        private byte[] bytes() throws IOException {
            int length = in.readInt();
            if (length < 0) {
                throw damaged();
            }
            return in.readNBytes(length);
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
