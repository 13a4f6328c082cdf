package dev.dunlin.cli;

import static dev.dunlin.cli.Sandbox.GATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.dunlin.api.AgentStatus;
import dev.dunlin.api.Attempt;
import dev.dunlin.api.TaskState;
import dev.dunlin.api.TaskStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** Which tasks run at once, on which devices, and in what order. */
class AccountingTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @BeforeEach
    void startServer() {
        sandbox.server();
    }

    @Test
    void scarcestResourceSetsHowManyTasksRunAtOnce() throws IOException {
        sandbox.agent("a", "--cpus", "1", "--memory", "1G", "--resource", "licence=5");

        assertThat(agentWhileRunning(10, "--cpus", "0.1").usedCpus()).isEqualTo(1.0);
        assertThat(agentWhileRunning(3, "--cpus", "0.1", "--memory", "300M").usedMemoryBytes())
                .isEqualTo(900L << 20);
        assertThat(agentWhileRunning(2, "--cpus", "0.1", "--resource", "licence=2")
                        .usedResources())
                .containsEntry("licence", 4L);

        Sandbox.await(() -> sandbox.api().agents().getFirst().usedCpus() == 0);
        JsonNode agent = sandbox.json("agents").get(0);
        assertThat(agent.get("state").asString()).isEqualTo("available");
        assertThat(agent.get("usedMemoryBytes").asLong()).isZero();
    }

    /** Runs a sweep, checks that just so many of its tasks overlap, and returns the agent as it was then. */
    private AgentStatus agentWhileRunning(int atOnce, String... needs) throws IOException {
        Files.deleteIfExists(sandbox.work().resolve("go"));
        sandbox.write("steps", "");
        List<String> options = new ArrayList<>(List.of(needs));
        options.addAll(List.of("--array", "1-25", "--shell", "echo 1 >> steps; " + GATE + "; echo -1 >> steps"));
        String job = sandbox.submit(options.toArray(String[]::new));
        sandbox.awaitLines("steps", atOnce);
        AgentStatus agent = sandbox.api().agents().getFirst();
        sandbox.write("go", "");

        assertThat(sandbox.finished(job)).extracting(TaskStatus::state).containsOnly(TaskState.SUCCEEDED);
        int[] running =
                sandbox.lines("steps").stream().mapToInt(Integer::parseInt).toArray();
        Arrays.parallelPrefix(running, Integer::sum);
        assertThat(Arrays.stream(running).max()).hasValue(atOnce);
        return agent;
    }

    @Test
    void eachGpuGoesToOneTaskAtATime() throws IOException {
        sandbox.agent(Map.of("CUDA_VISIBLE_DEVICES", "4,5,7"), "a", "--cpus", "8", "--resource", "gpu=3");
        // A folder is a lock: making it fails if another task holds the device.
        String script = "gpus=$(echo $CUDA_VISIBLE_DEVICES | tr , ' '); mkdir $gpus || exit; echo $gpus >> seen; "
                + GATE + "; rmdir $gpus";
        String pairs = sandbox.submit("--array", "1-10", "--resource", "gpu=2", "--shell", script);
        sandbox.awaitLines("seen", 1);
        String singles = sandbox.submit("--array", "1-10", "--resource", "gpu=1", "--shell", script);
        sandbox.awaitLines("seen", 2);

        assertThat(sandbox.lines("seen")).containsExactly("4 5", "7");
        assertThat(sandbox.run("run", "printenv", "CUDA_VISIBLE_DEVICES")
                        .succeeded()
                        .out())
                .isEqualTo("\n");
        sandbox.write("go", "");
        assertThat(sandbox.finished(pairs)).extracting(TaskStatus::state).containsOnly(TaskState.SUCCEEDED);
        assertThat(sandbox.finished(singles)).extracting(TaskStatus::state).containsOnly(TaskState.SUCCEEDED);
    }

    @Test
    void higherPriorityOvertakesWhatHasNotStarted() throws IOException {
        sandbox.agent("a", "--cpus", "1");
        String usual = sandbox.submit("--array", "1-3", "--shell", "echo usual >> ran; " + GATE);
        sandbox.awaitLines("ran", 1);
        String low = sandbox.submit("--priority", "-1", "--shell", "echo low >> ran");
        sandbox.submit("--priority", "5", "--array", "1-2", "--shell", "echo high >> ran");
        // One more process, so that the agent has heard of the new job by the time the slot is free.
        sandbox.start("status", usual).succeeded();
        sandbox.write("go", "");

        sandbox.finished(low);
        assertThat(sandbox.lines("ran")).containsExactly("usual", "high", "high", "usual", "usual", "low");
    }

    @Test
    void retriesBackOffAndRunOut() {
        sandbox.agent("a", "--cpus", "2");
        String job = sandbox.submit(
                "--param", "needed=1,2,9", "--retries", "2", "--shell", "[ $DUNLIN_ATTEMPT = {needed} ]");

        assertThat(sandbox.finished(job))
                .extracting(TaskStatus::state, TaskStatus::attempts)
                .containsExactly(
                        tuple(TaskState.SUCCEEDED, 1), tuple(TaskState.SUCCEEDED, 2), tuple(TaskState.FAILED, 3));
        List<Attempt> attempts = sandbox.api().attempts(Long.parseLong(job), 3);
        assertThat(attempts.get(2).startedAtMillis() - attempts.get(1).startedAtMillis())
                .isGreaterThan(200);
    }
}
