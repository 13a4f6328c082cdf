package dev.dunlin.server.http;

import dev.dunlin.api.Limits;
import dev.dunlin.store.BlobStore;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.nio.file.Files;

/** The jars of Java jobs, by content hash. */
public final class BlobRoutes implements WebServer.Routes {
    private final BlobStore blobs;

    public BlobRoutes(BlobStore blobs) {
        this.blobs = blobs;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get("/api/blobs/{hash}/exists", context -> Replies.value(context, blobs.has(context.pathParam("hash"))));
        routes.get("/api/blobs/{hash}", this::download);
        routes.put("/api/blobs/{hash}", context -> {
            blobs.put(context.pathParam("hash"), Requests.body(context, "The file", Limits.CLASS_PATH_ENTRY_BYTES));
            context.status(204);
        });
    }

    private void download(Context context) throws IOException {
        context.contentType("application/octet-stream")
                .result(Files.newInputStream(blobs.file(context.pathParam("hash"))));
    }
}
