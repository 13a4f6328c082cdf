package dev.dunlin.store;

import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.wire.Blobs;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.stream.IntStream;

/**
 * Files by content hash. They lie in a folder of the server. On a shared database that folder is only a cache of what
 * the database holds, so that no file is lost with a server's disk.
 */
public final class BlobStore implements AutoCloseable {
    private static final int PIECE_BYTES = 1 << 20;

    private final Blobs folder;
    private final boolean shared;
    private final Connections connections;

    public BlobStore(Database database, Blobs folder) {
        this.folder = folder;
        shared = database.shared();
        connections = new Connections(database);
    }

    public boolean has(String hash) {
        Path file = folder.path(hash); // refuses what is not a hash
        return shared
                ? connections.use(sql -> sql.number("SELECT COUNT(*) FROM blobs WHERE hash = ?", hash)) > 0
                : Files.exists(file);
    }

    /** Returns once the content is stored for good. */
    public void put(String hash, InputStream content) throws IOException {
        folder.put(hash, content);
        if (!shared) {
            return;
        }
        // The same hash always has the same pieces, so uploads may overlap or break off. The last row makes it count.
        try (InputStream file = Files.newInputStream(folder.path(hash))) {
            int pieces = 0;
            for (byte[] piece = file.readNBytes(PIECE_BYTES); piece.length > 0; piece = file.readNBytes(PIECE_BYTES)) {
                write(
                        "INSERT INTO blob_pieces (hash, piece, bytes) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                        hash,
                        pieces++,
                        piece);
            }
            write("INSERT INTO blobs (hash, pieces) VALUES (?, ?) ON CONFLICT DO NOTHING", hash, pieces);
        }
    }

    private void write(String statement, Object... values) {
        connections.use(sql -> sql.execute(statement, values));
    }

    /** The file on this server's disk. It is fetched first if only the database has it. */
    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else
    public Path file(String hash) throws IOException {
        if (!has(hash)) {
            throw DunlinException.notFound("The server has no file with the hash " + hash + ".");
        }
        if (!folder.has(hash)) {
            int pieces =
                    (int) (long) connections.use(sql -> sql.number("SELECT pieces FROM blobs WHERE hash = ?", hash));
            Iterator<InputStream> each = IntStream.range(0, pieces)
                    .<InputStream>mapToObj(piece -> new ByteArrayInputStream(piece(hash, piece)))
                    .iterator();
            folder.put(hash, new SequenceInputStream(new Enumeration<>() {
                @Override
                public boolean hasMoreElements() {
                    return each.hasNext();
                }

                @Override
                public InputStream nextElement() {
                    return each.next();
                }
            }));
        }
        return folder.path(hash);
    }

    private byte[] piece(String hash, int piece) {
        return connections.use(sql -> sql.first(
                        "SELECT bytes FROM blob_pieces WHERE hash = ? AND piece = ?",
                        row -> row.getBytes(1),
                        hash,
                        piece)
                .orElseThrow());
    }

    @Override
    public void close() {
        connections.close();
    }
}
