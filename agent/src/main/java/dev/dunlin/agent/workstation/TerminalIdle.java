package dev.dunlin.agent.workstation;

import dev.dunlin.protocol.wire.IoErrors;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;

/** The kernel stamps a terminal's device when input is read from it, at most every eight seconds. This covers ssh too. */
final class TerminalIdle {
    private TerminalIdle() {}

    /** @param place one terminal's device, or a folder such as /dev */
    static IdleSource at(Path place) {
        return Files.isDirectory(place) ? under(place) : of(place);
    }

    private static IdleSource of(Path device) {
        return () -> {
            try {
                return sinceInput(device);
            } catch (IOException e) {
                throw new IOException("the terminal " + device + " cannot be read: " + IoErrors.describe(e), e);
            }
        };
    }

    /** All virtual consoles and pseudo-terminals. The consoles never change, so they are listed once. */
    private static IdleSource under(Path devices) {
        List<Path> consoles = new ArrayList<>();
        return new IdleSource() {
            private boolean listed;

            @Override
            public long idleMillis() throws IOException {
                try {
                    if (!listed) {
                        consoles.addAll(list(devices, "tty[1-9]*"));
                        listed = true;
                    }
                    return Math.min(least(consoles), least(list(devices.resolve("pts"), "[0-9]*")));
                } catch (IOException e) {
                    throw new IOException(
                            "the terminals in " + devices + " cannot be read: " + IoErrors.describe(e), e);
                }
            }
        };
    }

    private static List<Path> list(Path folder, String glob) throws IOException {
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
            entries.forEach(found::add);
        }
        return found;
    }

    private static long least(List<Path> devices) throws IOException {
        long least = Long.MAX_VALUE;
        for (Path device : devices) {
            try {
                least = Math.min(least, sinceInput(device));
            } catch (NoSuchFileException closed) {
                // Its session has ended since the listing.
            }
        }
        return least;
    }

    private static long sinceInput(Path device) throws IOException {
        long readAt = Files.readAttributes(device, BasicFileAttributes.class)
                .lastAccessTime()
                .toMillis();
        return Math.max(0, System.currentTimeMillis() - readAt);
    }
}
