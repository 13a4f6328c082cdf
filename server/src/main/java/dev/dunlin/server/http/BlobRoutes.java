package dev.dunlin.server.http;

import dev.dunlin.api.Limits;
import dev.dunlin.protocol.wire.IoErrors;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.store.BlobStore;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;

/** The jars of Java jobs, by content hash. */
public final class BlobRoutes implements WebServer.Routes {
    private final BlobStore blobs;
    private final Engine engine;

    public BlobRoutes(BlobStore blobs, Engine engine) {
        this.engine = engine;
        this.blobs = blobs;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get("/api/blobs/{hash}/exists", context -> Replies.value(context, blobs.has(context.pathParam("hash"))));
        routes.get("/api/blobs/{hash}", this::download);
        routes.put("/api/blobs/{hash}", context -> {
            upload(context.pathParam("hash"), Requests.body(context, "The file", Limits.CLASS_PATH_ENTRY_BYTES));
            context.status(204);
        });
    }

    private void upload(String hash, InputStream body) throws IOException {
        try {
            if (!engine.full()) {
                blobs.put(hash, body);
                return;
            }
        } catch (IOException e) {
            if (!IoErrors.isFull(e)) {
                throw e;
            }
        }
        // A caller that is cut off while it sends sees no answer, and would try again and again.
        body.transferTo(OutputStream.nullOutputStream());
        throw Engine.noRoom();
    }

    private void download(Context context) throws IOException {
        context.contentType("application/octet-stream")
                .result(Files.newInputStream(blobs.file(context.pathParam("hash"))));
    }
}
