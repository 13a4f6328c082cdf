package dev.dunlin.server.http;

import dev.dunlin.api.Limits;
import dev.dunlin.protocol.wire.IoErrors;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.access.Uploads;
import dev.dunlin.server.engine.Engine;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The jars of Java jobs, by content hash. */
public final class BlobRoutes implements WebServer.Routes {
    private final Uploads uploads;
    private final Engine engine;

    public BlobRoutes(Uploads uploads, Engine engine) {
        this.engine = engine;
        this.uploads = uploads;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(
                "/api/blobs/{hash}/exists",
                Replies.with(context -> uploads.has(Gate.caller(context), context.pathParam("hash"))),
                Access.USER);
        routes.get("/api/blobs/{hash}", this::download, Access.USER_OR_AGENT);
        routes.put(
                "/api/blobs/{hash}",
                context -> {
                    upload(
                            Gate.caller(context),
                            context.pathParam("hash"),
                            Requests.body(context, "The file", Limits.CLASS_PATH_ENTRY_BYTES));
                    context.status(204);
                },
                Access.USER);
    }

    private void upload(Caller caller, String hash, InputStream body) throws IOException {
        try {
            if (!engine.full()) {
                uploads.put(caller, hash, body);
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
        Path file = uploads.file(Gate.caller(context), context.pathParam("hash"));
        Files.copy(file, context.contentType("application/octet-stream").res().getOutputStream());
    }
}
