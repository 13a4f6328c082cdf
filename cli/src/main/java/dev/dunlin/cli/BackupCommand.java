package dev.dunlin.cli;

import dev.dunlin.cli.show.Terminal;
import dev.dunlin.store.Backup;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "backup",
        header = "Write the whole store, with its jars and files, to one file.",
        description = "It reads the store itself, as of one moment, and does not hold up a server that runs.")
final class BackupCommand implements Callable<Integer> {
    @Mixin
    BackupOptions options;

    @Override
    public Integer call() {
        String contents =
                options.run("back up to", storage -> Backup.write(storage.database(), storage.blobs(), options.file));
        Terminal.say("Backed up " + contents + ".");
        return Main.SUCCESS;
    }
}
