package dev.dunlin.cli;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.cli.show.Terminal;
import dev.dunlin.store.Restore;
import java.io.Closeable;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "restore",
        header = "Fill an empty store from a backup.",
        description = "No server may be running on it. The backup may come from SQLite or from PostgreSQL.")
final class RestoreCommand implements Callable<Integer> {
    @Mixin
    BackupOptions options;

    @Option(
            names = "--latest",
            description =
                    "The pool has not run since the backup, as in a move. Running tasks then go on, and no job ids are skipped.")
    boolean latest;

    @Override
    public Integer call() {
        String contents = options.run("restore", storage -> {
            try (Closeable _ = storage.tryLock()
                    .orElseThrow(() -> badInput("A server or a command is using "
                            + storage.home().path() + ". Stop it first; nothing was changed."))) {
                return Restore.read(options.file, storage.database(), storage.blobs(), latest);
            }
        });
        Terminal.say("Restored " + contents + ".");
        return Main.SUCCESS;
    }
}
