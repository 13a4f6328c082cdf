package dev.dunlin.agent.run;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.agent.process.Account;
import dev.dunlin.agent.process.LaunchException;
import dev.dunlin.api.Limits;
import dev.dunlin.protocol.TaskValues;
import dev.dunlin.protocol.wire.IoErrors;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The files through which commands give and take values. An attempt that writes none costs one look at a name. */
public final class ValueFiles {
    static final String VARIABLE = "DUNLIN_VALUES";

    /** Files are removed with their attempts, so one that is this old was left by an agent that was killed. */
    private static final Duration ABANDONED = Duration.ofDays(60);

    private final Path own;

    /** Agents may share a home, and the accounts of a machine. */
    private final String prefix = Long.toHexString(ThreadLocalRandom.current().nextLong()) + "-";

    private final AtomicLong attempts = new AtomicLong();
    private final Map<Account, Path> folders = new HashMap<>();

    /** @param own a folder that only the agent's account can enter */
    public ValueFiles(Path own) {
        this.own = own;
        long oldest = System.currentTimeMillis() - ABANDONED.toMillis();
        for (File left : requireNonNullElse(own.toFile().listFiles(), new File[0])) {
            if (left.lastModified() < oldest) {
                var _ = left.delete();
            }
        }
    }

    /** @param account null for the agent's */
    Exchange open(@Nullable Account account) throws LaunchException {
        return new Exchange(
                account, (account == null ? own : folderOf(account)).resolve(prefix + attempts.incrementAndGet()));
    }

    private synchronized Path folderOf(Account account) throws LaunchException {
        Path folder = folders.get(account);
        if (folder == null) {
            try {
                folder = Files.createDirectories(account.folder().resolve("values"));
                account.give(folder);
            } catch (IOException e) {
                throw new LaunchException("its account has no folder for values: " + IoErrors.describe(e));
            }
            folders.put(account, folder);
        }
        return folder;
    }

    /** The files of one attempt. */
    final class Exchange implements AutoCloseable {
        private final @Nullable Account account;
        private final Path file;
        private final List<Path> made = new ArrayList<>(0);
        private boolean collected;

        private Exchange(@Nullable Account account, Path file) {
            this.account = account;
            this.file = file;
        }

        /** Where the task may write its values. It does not exist yet. */
        Path file() {
            return file;
        }

        /** A name in a folder that only the agent can change. */
        private Path reserve() {
            Path path = (account == null ? own : account.folder()).resolve(file.getFileName() + "-" + made.size());
            made.add(path);
            return path;
        }

        /** Writes the values to a file for the task to read, one on each line. */
        Path list(List<String> values) throws LaunchException {
            try {
                Path list = Files.createFile(reserve());
                if (account != null) {
                    account.give(list);
                }
                return Files.writeString(list, String.join("\n", values) + "\n");
            } catch (IOException e) {
                throw new LaunchException("the values for it cannot be written: " + IoErrors.describe(e));
            }
        }

        /** What the task has written. Refuses what is not a plain file of values. */
        Map<String, String> collect() {
            collected = true;
            if (!file.toFile().exists()) {
                return Map.of();
            }
            try {
                // Once it is out of the task's folder, no process can swap it for a link or a pipe.
                Path taken = Files.move(file, reserve(), StandardCopyOption.ATOMIC_MOVE);
                if (!Files.isRegularFile(taken, LinkOption.NOFOLLOW_LINKS)
                        || (account != null
                                && (int) Files.getAttribute(taken, "unix:uid", LinkOption.NOFOLLOW_LINKS)
                                        != account.uid())) {
                    throw badInput("It is not a plain file of the task's own.");
                }
                try (InputStream content = Files.newInputStream(taken)) {
                    return TaskValues.parse(content.readNBytes(Limits.VALUES_BYTES + 1));
                }
            } catch (IOException e) {
                throw badInput("It cannot be read: " + IoErrors.describe(e) + ".");
            }
        }

        @Override
        public void close() {
            if (!collected) {
                made.add(file);
            }
            for (Path path : made) {
                var _ = path.toFile().delete();
            }
        }
    }
}
