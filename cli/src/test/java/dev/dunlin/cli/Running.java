package dev.dunlin.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A process that a {@link Sandbox} started. Its output is in files, so it can be read at any time. */
record Running(List<String> command, Process process, Path outFile, Path errFile) {
    Running await() {
        Sandbox.await(() -> process.waitFor(1, TimeUnit.SECONDS));
        return this;
    }

    Running awaitErr(String text) {
        Sandbox.await(() -> !process.isAlive() || err().contains(text));
        assertThat(err()).contains(text);
        return this;
    }

    Running awaitOut(String text) {
        Sandbox.await(() -> !process.isAlive() || out().contains(text));
        assertThat(out()).contains(text);
        return this;
    }

    Running succeeded() {
        return exited(0);
    }

    Running exited(int status) {
        assertThat(await().process.exitValue())
                .as("%s, which said: %s", command, err())
                .isEqualTo(status);
        return this;
    }

    /** SIGKILL, to this process alone. */
    void kill() {
        process.destroyForcibly().onExit().join();
    }

    byte[] outBytes() {
        return read(outFile);
    }

    String out() {
        return new String(outBytes(), UTF_8);
    }

    String err() {
        return new String(read(errFile), UTF_8);
    }

    private static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
