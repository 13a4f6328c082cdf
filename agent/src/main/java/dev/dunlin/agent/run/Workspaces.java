package dev.dunlin.agent.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.agent.files.FileCache;
import dev.dunlin.agent.files.FileSettings;
import dev.dunlin.agent.files.TaskFolder;
import dev.dunlin.agent.process.Account;
import dev.dunlin.agent.process.LaunchException;
import dev.dunlin.agent.work.Ticket;
import dev.dunlin.api.Options;
import dev.dunlin.protocol.StepIds;
import dev.dunlin.protocol.files.ThisMachine;
import dev.dunlin.protocol.wire.Http;
import dev.dunlin.protocol.wire.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides where a job's tasks run on this agent, and makes their scratch directories. */
public final class Workspaces {
    private final Path folder;
    private final Set<String> fileSystems;
    private final Http server;
    private final FileCache cache;
    private final Set<Path> cleared = new HashSet<>();

    /**
     * @param folder this agent's alone. It is made when it is needed.
     * @param listener hears the facts of {@link Holdings} whenever they change
     */
    public Workspaces(Path folder, FileSettings settings, Http server, Consumer<Map<String, Object>> listener) {
        this.folder = folder;
        this.server = server;
        fileSystems = settings.fileSystems();
        cache = new FileCache(folder.resolve("cache"), settings.cacheBytes(), listener);
    }

    /** Takes over the files that an earlier run has cached. */
    public void recover() {
        cache.recover();
    }

    boolean seesDirectory(Options job) {
        return job.staging().sharedWith(ThisMachine.ID, fileSystems);
    }

    boolean needsScratch(Options job) {
        return job.staging().stagesFiles() || !seesDirectory(job);
    }

    /** An empty one. */
    Workspace open(RunningJob job, Ticket ticket, List<String> values) throws LaunchException {
        try {
            TaskFolder scratch = new TaskFolder(
                    parent(job.account()), StepIds.job(job.id()) + "-" + ticket.task() + "-", job.account());
            return new Workspace(job, ticket, values, scratch, cache, server);
        } catch (IOException e) {
            throw new LaunchException("its scratch directory cannot be made: " + IoErrors.describe(e));
        }
    }

    /** An account cannot enter the agent's home, and may serve several agents. */
    private synchronized Path parent(@Nullable Account account) throws IOException {
        Path parent = account == null
                ? folder.resolve("scratch")
                : account.folder()
                        .resolve("scratch-"
                                + UUID.nameUUIDFromBytes(folder.toString().getBytes(UTF_8)));
        Files.createDirectories(parent);
        if (cleared.add(parent)) {
            TaskFolder.removeAll(parent, account);
            if (account != null) {
                Account.letThrough(parent);
            }
        }
        return parent;
    }

    /** For an agent that will not come again under its name. One that has run nothing leaves the folder to its twin. */
    public synchronized void discard() {
        if (!cleared.isEmpty()) {
            TaskFolder.remove(folder, null);
        }
    }
}
