package dev.dunlin.agent.process;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The unprivileged identity under which a root agent runs one user's tasks.
 *
 * @param folder root's, so that a task can plant nothing in it. The agent never looks inside the home or the temporary
 *     folder, which are the account's.
 */
public record Account(String login, int uid, int gid, Path folder) {
    public interface Work<T> {
        T run() throws IOException;
    }

    /** Does the work with the account's rights to files, or with the agent's if there is none. */
    public static <T> T looking(@Nullable Account account, Work<T> work) throws IOException {
        List<T> result = new ArrayList<>();
        Rights.as(account, () -> result.add(work.run()));
        return result.getFirst();
    }

    public Path home() {
        return folder.resolve("home");
    }

    public Path temporary() {
        return folder.resolve("tmp");
    }

    /** Makes something in a folder of root's the account's, and no one else's. */
    public void give(Path file) throws IOException {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
        own(file);
    }

    /** As {@link #give}, but it keeps its mode. */
    public void own(Path file) throws IOException {
        Files.setAttribute(file, "unix:gid", gid, LinkOption.NOFOLLOW_LINKS);
        Files.setAttribute(file, "unix:uid", uid, LinkOption.NOFOLLOW_LINKS);
    }

    /** Lets accounts reach what is theirs inside a folder, but neither list nor change it. */
    public static void letThrough(Path folder) throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));
    }

    /** The account's own copy of a file of the agent's. The name must stand for the content. */
    public Path copyOf(Path file, String name) throws IOException {
        Path copy = folder.resolve(name);
        if (!Files.exists(copy, LinkOption.NOFOLLOW_LINKS)) {
            Path draft = Files.createTempFile(folder, ".draft", null);
            try {
                try (FileOutputStream out = new FileOutputStream(draft.toFile())) {
                    Files.copy(file, out);
                    out.getFD().sync();
                }
                give(draft);
                Files.move(draft, copy, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        }
        return copy;
    }
}
