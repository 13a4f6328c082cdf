package dev.dunlin.agent.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.agent.files.FileSettings;
import dev.dunlin.agent.process.OwnJava;
import dev.dunlin.agent.work.Ticket;
import dev.dunlin.agent.work.Tickets;
import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.JavaCode;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.RemoteCallable;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.wire.Blobs;
import dev.dunlin.protocol.wire.Dialer;
import dev.dunlin.protocol.wire.Http;
import dev.dunlin.protocol.wire.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs single tasks, with no server. */
final class Bench implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Path folder;
    private final Runners runners;
    private final List<Run> runs = new ArrayList<>();

    Bench(Path folder, String launcher) {
        this.folder = folder;
        Http nowhere = new Http(
                new Dialer(() -> {
                    throw new IllegalStateException("nothing is fetched");
                }),
                Duration.ZERO);
        System.setProperty("dunlin.launcher", launcher);
        try {
            runners = new Runners(
                    "bench",
                    Resources.of(4, 1L << 30, Map.of()),
                    new Jars(new Blobs(folder), nowhere),
                    new Supplies(
                            nowhere,
                            () -> {
                                throw new IllegalStateException("no job is open");
                            },
                            new ValueFiles(folder),
                            new Workspaces(folder, FileSettings.DEFAULT, nowhere, _ -> {})),
                    Tenants.embedded());
        } finally {
            System.clearProperty("dunlin.launcher");
        }
    }

    Runners runners() {
        return runners;
    }

    Run start(String script, Options.Builder options) {
        return start(JobSpec.command("sh", "-c", script), options, new byte[0]);
    }

    /** The tests' own classes stand in for a jar. */
    Run start(RemoteCallable<?> code) throws IOException {
        String hash = "0".repeat(64);
        Files.createSymbolicLink(folder.resolve(hash), OwnJava.locationOf(Bench.class));
        byte[] input = Values.write(code, _ -> {});
        return start(
                JobSpec.java(
                        new JavaCode(List.of(hash), null),
                        List.of(input),
                        Options.builder().build()),
                Options.builder(),
                input);
    }

    private Run start(JobSpec plain, Options.Builder options, byte[] input) {
        JobSpec spec = plain.options(options.directory(folder.toString()).build());
        Run run = new Run(Tickets.first(input), new CompletableFuture<>());
        Consumer<Slot> occupy = runners.forJob(runs.size() + 1, spec);
        runs.add(run);
        Thread.ofPlatform().daemon().start(() -> occupy.accept(run));
        return run;
    }

    static void await(Callable<Boolean> condition) throws Exception {
        long giveUpAt = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.call()) {
            assertThat(System.nanoTime() - giveUpAt)
                    .as("time left for the condition")
                    .isNegative();
            Thread.sleep(10);
        }
    }

    /** A shell that waits for a child of {@code vfork}, itself suspended, shows as D. */
    static boolean suspended(String pid) throws IOException {
        return Files.readString(Path.of("/proc", pid, "stat")).matches("(?s).*\\) [TD] .*");
    }

    @Override
    public void close() {
        runs.forEach(run -> run.ticket().requestStop(Cause.CANCELLED));
        runs.forEach(Run::await);
        runners.close();
    }

    /** A slot with one ticket. */
    record Run(Ticket ticket, CompletableFuture<Attempt> attempt) implements Slot {
        Attempt await() {
            return attempt.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
        }

        @Override
        public List<Ticket> take(int most) {
            return attempt.isDone() ? List.of() : List.of(ticket);
        }

        @Override
        public void ended(List<Attempt> attempts) {
            attempt.complete(attempts.getFirst());
        }

        @Override
        public void putBack(List<Ticket> unstarted) {
            assertThat(unstarted).isEmpty();
        }

        @Override
        public void output(FromAgent.Chunk chunk) {}

        @Override
        public void note(FromAgent.Note note) {}

        @Override
        public boolean awaitRoom(int millis) {
            return true;
        }
    }
}
