package dev.dunlin.server.access;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Role;
import dev.dunlin.api.task.TaskType;
import dev.dunlin.protocol.wire.Blobs;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.engine.Round;
import dev.dunlin.server.files.Sender;
import dev.dunlin.store.BlobStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;

/** Who may use which file. Content is stored once, but a user has only what they have sent themselves. */
public final class Uploads {
    private static final int HASHES_PER_TURN = 100;

    private final Engine engine;
    private final BlobStore blobs;

    public Uploads(Engine engine, BlobStore blobs) {
        this.engine = engine;
        this.blobs = blobs;
    }

    /** A task of an open job sends as its user does, but never as an administrator. */
    public Sender sender(Caller caller) {
        return new Sender() {
            @Override
            public String name() {
                return "user " + caller.user();
            }

            @Override
            public Set<String> claim(List<String> hashes) {
                return usable(caller, hashes);
            }

            @Override
            public void keep(List<String> hashes) {
                if (!caller.admin()) {
                    grant(caller.user(), hashes);
                }
            }
        };
    }

    public void grant(String user, List<String> hashes) {
        engine.change(0, round -> {
            hashes.forEach(hash -> round.store().accounts().addUpload(user, hash));
            return hashes;
        });
    }

    /** Another's file looks like one that is not there. */
    public boolean has(Caller caller, String hash) {
        return !usable(caller, List.of(hash)).isEmpty();
    }

    /** Those of the hashes that it {@link #has}. */
    public Set<String> usable(Caller caller, List<String> hashes) {
        hashes.forEach(Blobs::checkHash);
        return hashes.stream()
                .gather(Gatherers.windowFixed(HASHES_PER_TURN))
                .flatMap(some -> (caller.admin()
                                ? some
                                : engine.query(round -> some.stream()
                                        .filter(hash -> mayRead(round, caller, hash))
                                        .toList()))
                        .stream())
                .filter(blobs::has)
                .collect(Collectors.toSet());
    }

    public Path file(Caller caller, String hash) throws IOException {
        if (!has(caller, hash)) {
            throw DunlinException.notFound("The server has no file with the hash " + hash + ".");
        }
        return blobs.file(hash);
    }

    private static boolean mayRead(Round round, Caller caller, String hash) {
        if (caller.person() || caller.task() != null) {
            return round.store().accounts().uploaded(caller.user(), hash);
        }
        // A name may have had another holder, whose tasks this credential was never given.
        return round.pool().agents().stream()
                .filter(agent -> agent.name().equals(caller.credential().label()))
                .flatMap(agent -> agent.shares().stream())
                .map(share -> round.inputs().definition(share.job().id()))
                .filter(job -> caller.role() == Role.ADMIN
                        || caller.user().equals(job.options().user()))
                .anyMatch(job -> runsCodeFrom(job, hash));
    }

    private static boolean runsCodeFrom(JobSpec job, String hash) {
        TaskType type = job.uploadedType();
        return type != null
                ? hash.equals(type.jar())
                : job.java() != null && job.java().classPath().contains(hash);
    }
}
