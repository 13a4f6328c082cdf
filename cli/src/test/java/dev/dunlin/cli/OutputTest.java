package dev.dunlin.cli;

import static dev.dunlin.cli.Sandbox.GATE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** What is kept of an attempt: its bytes and its measurements. */
class OutputTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void everyByteOfBothStreamsIsKeptForEachAttempt() throws IOException {
        sandbox.server();
        sandbox.agent("a");
        checkBytes();
    }

    @Test
    @Tag("long")
    void portableLauncherKeepsEveryByteToo() throws IOException {
        sandbox.server();
        sandbox.agent(Sandbox.PORTABLE, "a");
        checkBytes();
    }

    private void checkBytes() throws IOException {
        Random random = new Random(1);
        Map<String, Integer> sizes = Map.of("out1", 9_000_001, "err1", 4097, "out2", 4096, "err2", 3_000_003);
        for (String name : List.of("out1", "err1", "out2", "err2")) {
            byte[] bytes = new byte[sizes.get(name)];
            random.nextBytes(bytes);
            Files.write(sandbox.work().resolve(name), bytes);
        }

        Running run = sandbox.run(
                "run", "--retries", "1", "--shell", "n=$DUNLIN_ATTEMPT; cat err$n >&2 & cat out$n; wait; [ $n = 2 ]");

        Map<String, Running> logs = Map.of(
                "out1", sandbox.run("logs", "1", "1", "--attempt", "1"),
                "err1", sandbox.run("logs", "1", "1", "--attempt", "1", "--stderr"),
                "out2", run,
                "err2", sandbox.run("logs", "1", "1", "--stderr"));
        logs.forEach((name, log) -> assertThat(sandbox.work().resolve(name))
                .hasBinaryContent(log.succeeded().outBytes()));
    }

    @Test
    void floodIsCutWithAMarkAndItsNeighbourFinishes() {
        sandbox.server();
        sandbox.agent("a", "--cpus", "2");
        String flood = sandbox.submit("--max-output", "1M", "yes");
        Sandbox.await(() -> sandbox.output(flood, 1).contains("output cut"));

        assertThat(sandbox.run("run", "echo", "quiet").succeeded().out()).isEqualTo("quiet\n");

        assertThat(sandbox.counts(flood).running()).isEqualTo(1);
        sandbox.api().cancel(Long.parseLong(flood), null);
        sandbox.finished(flood);
        assertThat(sandbox.output(flood, 1))
                .isEqualTo(
                        "y\n".repeat(1 << 19) + "\n[dunlin: output cut at 1 MiB; raise --max-output to keep more]\n");
    }

    @Test
    void readerThatLeavesCancelsTheRunAndTroublesNoOne() {
        Running server = sandbox.server();
        sandbox.agent("a", "--cpus", "2");
        List<String> pipeline = new ArrayList<>(List.of("sh", "-c", "\"$@\" | head -n 2", "sh"));
        pipeline.addAll(Sandbox.dunlin("run", "--array", "1-1000000", "echo", "{index}"));

        Running run = sandbox.start(Map.of(), pipeline).succeeded();

        assertThat(run.out()).isEqualTo("1\n2\n");
        assertThat(run.err()).isEmpty();
        assertThat(sandbox.run("wait", "1").exited(1).err()).contains("was cancelled");
        assertThat(server.err()).doesNotContain("ERROR", "WARN");
    }

    @Test
    void followShowsOutputWhileTheTaskRuns() throws IOException {
        sandbox.server();
        String job =
                sandbox.submit("--array", "1-2", "--shell", "printf 'early{index} '; " + GATE + "; printf 'late '");
        Running one = sandbox.start("logs", job, "2", "--follow");
        Running all = sandbox.start("logs", job, "--follow");
        sandbox.agent("a", "--cpus", "2");

        one.awaitOut("early2 ");
        sandbox.write("go", "");

        assertThat(one.succeeded().out()).isEqualTo("early2 late ");
        assertThat(all.succeeded().out()).isEqualTo("early1 late early2 late ");
    }

    /** Its peak is below the agent's own, so the kernel's figure is of no use. */
    @Test
    void aSmallPeakOfAShellsChildIsSeen() {
        String holder = "dd if=/dev/zero bs=20M count=1 | sleep 0.4; true";
        sandbox.run("run", "--array", "1-4", "--shell", holder).succeeded();

        assertThat(sandbox.json("tasks", "1"))
                .allMatch(task -> task.get("peakMemoryBytes").asLong() > 10 << 20);
    }

    @Test
    void attemptRecordsItsExitTimesAndMemory() {
        long before = System.currentTimeMillis();
        sandbox.run("run", "--shell", "dd if=/dev/zero of=/dev/null bs=300M count=1; sleep 0.1; kill -USR1 $$")
                .exited(1);

        JsonNode task = sandbox.json("tasks", "1").get(0);
        assertThat(task.get("exitCode").asInt()).isEqualTo(138);
        assertThat(task.get("message").asString()).contains("killed by signal 10");
        assertThat(task.get("startedAtMillis").asLong()).isBetween(before, System.currentTimeMillis());
        assertThat(task.get("durationMicros").asLong()).isGreaterThan(100_000);
        assertThat(task.get("cpuMicros").asLong()).isPositive();
        assertThat(task.get("peakMemoryBytes").asLong()).isBetween(290L << 20, 400L << 20);
    }
}
