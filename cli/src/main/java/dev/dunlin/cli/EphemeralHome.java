package dev.dunlin.cli;

import dev.dunlin.protocol.wire.Home;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** The home of an agent that will not come back, which only its account can enter. Closing removes it. */
record EphemeralHome(Home home) implements Closeable {
    /** A batch system names its job's own disk in {@code TMPDIR}, which Java does not read by itself. */
    static EphemeralHome create() throws IOException {
        Path named = Path.of(System.getenv().getOrDefault("TMPDIR", ""));
        Path parent =
                named.isAbsolute() && Files.isWritable(named) ? named : Path.of(System.getProperty("java.io.tmpdir"));
        return new EphemeralHome(new Home(Files.createTempDirectory(parent, "dunlin-agent")));
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> files = Files.walk(home.path())) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        }
    }
}
