package dev.dunlin.protocol.files;

import dev.dunlin.protocol.wire.Blobs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** The SHA-256 of a file, which may still be growing. */
public final class Checksum {
    /** Below it, loading a faster implementation may take longer than it saves. */
    private static final long LARGE_BYTES = 1 << 20;

    private static final ThreadLocal<ByteBuffer> BUFFER =
            ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(128 << 10));

    private final FileChannel file;
    private final Sha256 digest;
    private long position;

    Checksum(FileChannel file, long expectedBytes) {
        this.file = file;
        digest = expectedBytes < LARGE_BYTES ? new Portable() : Fastest.PROVIDER.get();
    }

    /** @param progress is told how many bytes have been read */
    public static String of(Path path, LongConsumer progress) throws IOException {
        try (FileChannel file = FileChannel.open(path)) {
            return new Checksum(file, file.size()).finish(progress);
        }
    }

    /** Reads as far as the file goes now. */
    synchronized void catchUp(LongConsumer progress) throws IOException {
        ByteBuffer buffer = BUFFER.get();
        while (file.read(buffer.clear(), position) > 0) {
            position += buffer.position();
            digest.update(buffer.flip());
            progress.accept(position);
        }
    }

    synchronized String finish(LongConsumer progress) throws IOException {
        catchUp(progress);
        return digest.finish();
    }

    private static final class Fastest {
        static final Supplier<Sha256> PROVIDER = find();

        private static Supplier<Sha256> find() {
            try {
                for (ServiceLoader.Provider<Sha256> provider :
                        ServiceLoader.load(Sha256.class, Sha256.class.getClassLoader()).stream()
                                .toList()) {
                    provider.get();
                    return provider;
                }
            } catch (ServiceConfigurationError e) {
                // This machine lacks what the faster one needs.
            }
            return Portable::new;
        }
    }

    private static final class Portable implements Sha256 {
        private final MessageDigest digest = Blobs.newDigest();

        @Override
        public void update(ByteBuffer bytes) {
            digest.update(bytes);
        }

        @Override
        public String finish() {
            return HexFormat.of().formatHex(digest.digest());
        }
    }
}
