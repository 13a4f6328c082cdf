package dev.dunlin.server.http;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Limits;
import dev.dunlin.protocol.wire.Blobs;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.nio.file.Files;

/** The jars of Java jobs, by content hash. */
public final class BlobRoutes implements WebServer.Routes {
    private final Blobs blobs;

    public BlobRoutes(Blobs blobs) {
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
        String hash = context.pathParam("hash");
        if (!blobs.has(hash)) {
            throw DunlinException.notFound("The server has no file with the hash " + hash + ".");
        }
        context.contentType("application/octet-stream").result(Files.newInputStream(blobs.path(hash)));
    }
}
