package dev.dunlin.server.access;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Role;
import dev.dunlin.protocol.wire.Blobs;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.engine.Round;
import dev.dunlin.store.BlobStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;

/** Who may use which file. Content is stored once, but a user has only what they have sent themselves. */
public final class Uploads {
    private final Engine engine;
    private final BlobStore blobs;

    public Uploads(Engine engine, BlobStore blobs) {
        this.engine = engine;
        this.blobs = blobs;
    }

    public void put(Caller caller, String hash, InputStream content) throws IOException {
        blobs.put(hash, content);
        if (!caller.admin()) {
            grant(caller.user(), List.of(hash));
        }
    }

    public void grant(String user, List<String> hashes) {
        engine.change(0, round -> {
            hashes.forEach(hash -> round.store().accounts().addUpload(user, hash));
            return hashes;
        });
    }

    /** Another's file looks like one that is not there. */
    public boolean has(Caller caller, String hash) {
        Blobs.checkHash(hash);
        return (caller.admin() || engine.query(round -> mayRead(round, caller, hash))) && blobs.has(hash);
    }

    public Path file(Caller caller, String hash) throws IOException {
        if (!has(caller, hash)) {
            throw DunlinException.notFound("The server has no file with the hash " + hash + ".");
        }
        return blobs.file(hash);
    }

    private static boolean mayRead(Round round, Caller caller, String hash) {
        if (caller.person()) {
            return round.store().accounts().uploaded(caller.user(), hash);
        }
        // A name may have had another holder, whose tasks this credential was never given.
        return round.pool().agents().stream()
                .filter(agent -> agent.name().equals(caller.credential().label()))
                .flatMap(agent -> agent.shares().stream())
                .map(share -> round.inputs().definition(share.job().id()))
                .filter(job -> caller.role() == Role.ADMIN
                        || caller.user().equals(job.options().user()))
                .anyMatch(job -> job.java() != null && job.java().classPath().contains(hash));
    }
}
