package dev.dunlin.client.files;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Fetched;
import dev.dunlin.api.TaskFile;
import dev.dunlin.api.TaskFiles;
import dev.dunlin.protocol.files.Checksum;
import dev.dunlin.protocol.files.FileNames;
import dev.dunlin.protocol.files.Layout;
import dev.dunlin.protocol.files.Modes;
import dev.dunlin.protocol.files.Transfers;
import dev.dunlin.protocol.wire.IoErrors;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Brings the files of a job's tasks into a folder. It follows no link in there, and replaces nothing unless forced. */
public final class Fetcher {
    private final Transfers transfers;
    private final Path folder;
    private final boolean force;
    private final FileProgress progress;

    public Fetcher(Transfers transfers, Path folder, boolean force, FileProgress progress) {
        this.transfers = transfers;
        this.folder = folder.toAbsolutePath();
        this.force = force;
        this.progress = progress;
    }

    public Fetched fetch(List<TaskFiles> tasks) {
        List<String> written = new ArrayList<>();
        List<String> present = new ArrayList<>();
        List<String> blocked = new ArrayList<>();
        List<TaskFile> missing = new ArrayList<>();
        try {
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder);
            }
            for (Layout.Placed placed : Layout.of(tasks, List.of())) {
                TaskFile file = placed.file();
                Path target = FileNames.resolve(folder, file.name());
                boolean existed = Files.exists(target, LinkOption.NOFOLLOW_LINKS);
                if (!makeFolders(file.name())
                        || (!file.folder() && Files.isDirectory(target, LinkOption.NOFOLLOW_LINKS))) {
                    blocked.add(file.name());
                } else if (file.folder() || (existed && same(file, target))) {
                    (existed ? present : written).add(file.name());
                } else if (existed && !force) {
                    blocked.add(file.name());
                } else {
                    missing.add(file);
                    written.add(file.name());
                }
            }
            return new Fetched(written, write(missing), present, blocked);
        } catch (IOException e) {
            throw badInput(
                    "Cannot fetch " + (e instanceof FileSystemException fault ? fault.getFile() : "into " + folder)
                            + ": " + IoErrors.describe(e) + ".");
        }
    }

    /** Returns false if a file or a link is in the way. */
    private boolean makeFolders(String name) throws IOException {
        for (String parent : FileNames.parents(name)) {
            Path path = folder.resolve(parent);
            if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
                Files.createDirectory(path);
            } else if (!Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
                return false;
            }
        }
        return true;
    }

    private static boolean same(TaskFile file, Path target) throws IOException {
        return Files.isRegularFile(target, LinkOption.NOFOLLOW_LINKS)
                && Files.size(target) == file.size()
                && (!file.executable() || Modes.executable(target))
                && Checksum.of(target, bytes -> {}).equals(file.hash());
    }

    /** Returns their bytes. */
    private long write(List<TaskFile> files) throws IOException {
        long total = files.stream().mapToLong(TaskFile::size).sum();
        long done = 0;
        for (List<TaskFile> bundle : Transfers.bundles(files, TaskFile::size)) {
            List<Transfers.Wanted> wanted = bundle.stream()
                    .map(file -> new Transfers.Wanted(file.hash(), file.size(), null, 0))
                    .toList();
            long before = done;
            if (bundle.get(0).size() > Transfers.SMALL_BYTES) {
                transfers.download(
                        wanted.get(0), draft(bundle.get(0)), bytes -> progress.show("Fetching", before + bytes, total));
                publish(bundle.get(0));
            } else {
                Iterator<byte[]> contents = transfers.read(wanted).iterator();
                for (TaskFile file : bundle) {
                    Files.deleteIfExists(draft(file));
                    Files.write(draft(file), contents.next(), StandardOpenOption.CREATE_NEW);
                    publish(file);
                }
            }
            done += bundle.stream().mapToLong(TaskFile::size).sum();
            progress.show("Fetching", done, total);
        }
        return total;
    }

    /** A fetch that is interrupted leaves it for the next one to complete. */
    private Path draft(TaskFile file) {
        return folder.resolve(file.name()).resolveSibling(".dunlin-" + file.hash() + ".part");
    }

    private void publish(TaskFile file) throws IOException {
        if (file.executable()) {
            Modes.makeExecutable(draft(file));
        }
        if (force) {
            Files.move(draft(file), folder.resolve(file.name()), StandardCopyOption.ATOMIC_MOVE);
        } else {
            Files.move(draft(file), folder.resolve(file.name()));
        }
    }
}
