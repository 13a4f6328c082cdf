package dev.dunlin.server.providers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.api.Units;
import dev.dunlin.protocol.wire.IoErrors;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A command that a provider runs on the server's machine. Its output goes to a file, so that it can outlive the server. */
final class Errand {
    private static final Duration GRACE = Duration.ofSeconds(5);

    private final String what;
    private final ProcessBuilder builder;

    /** @param what names it at the start of a sentence */
    Errand(String what, List<String> command, Path directory) {
        this.what = what;
        builder = new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true);
        // The server's own secrets, and its settings, which would mislead an agent.
        environment().keySet().removeIf(name -> name.startsWith("DUNLIN_") || name.equals("PGPASSWORD"));
    }

    Map<String, String> environment() {
        return builder.environment();
    }

    Process start(String input, Path log) throws Provider.Trouble {
        try {
            Files.createDirectories(log.toAbsolutePath().resolveSibling(""));
            Process process = builder.redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                    .start();
            Thread.ofVirtual().start(() -> feed(process, input));
            return process;
        } catch (IOException e) {
            throw new Provider.Trouble(
                    what + " cannot run: " + IoErrors.describe(e).strip() + ".");
        }
    }

    private static void feed(Process process, String input) {
        try (OutputStream pipe = process.getOutputStream()) {
            pipe.write(input.getBytes(UTF_8));
        } catch (IOException e) {
            // It has no use for its input.
        }
    }

    /** Returns if it has succeeded in time. */
    void run(String input, Path log, Duration limit) throws Provider.Trouble {
        Process process = start(input, log);
        if (!ends(process, limit)) {
            end(process);
            throw new Provider.Trouble(what + " did not end within " + Units.formatMillis(limit.toMillis()) + ".");
        }
        if (process.exitValue() != 0) {
            throw new Provider.Trouble(failed(what, process));
        }
    }

    static String failed(String what, Process ended) {
        return what + " exited with status " + ended.exitValue() + ".";
    }

    /** Gives it a moment to end by itself, then asks it and its descendants to, and then kills them. */
    static void end(Process process) {
        if (!ends(process, GRACE)) {
            List<ProcessHandle> tree = Stream.concat(Stream.of(process.toHandle()), process.descendants())
                    .toList();
            tree.forEach(ProcessHandle::destroy);
            var _ = ends(process, GRACE);
            tree.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private static boolean ends(Process process, Duration within) {
        try {
            return process.waitFor(within);
        } catch (InterruptedException e) {
            throw new IllegalStateException("nothing interrupts a provider", e);
        }
    }
}
