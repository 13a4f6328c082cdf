package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.TaskState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DeadAgentTest {
    /** Four processes that each can be found in only one way, and that end with the sandbox at the latest. */
    private static final String FAMILY = """
            loop='echo $$ >> pids; while [ -e pids ]; do sleep 0.05; done'
            (setsid sh -c "$loop" &)
            (env -i sh -c "$loop" &)
            setsid env -i sh -c "$loop" &
            exec env -i sh -c "$loop"
            """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private static boolean running(String pid) {
        try {
            return !Files.readString(Path.of("/proc", pid, "stat")).contains(") Z ");
        } catch (IOException gone) {
            return false;
        }
    }

    private void assertTasksDieWith(Running agent) throws IOException {
        sandbox.awaitLines("pids", 4);
        List<String> all = new ArrayList<>(sandbox.lines("pids"));
        agent.process().descendants().forEach(process -> all.add(Long.toString(process.pid())));

        agent.kill();

        Sandbox.await(() -> all.stream().noneMatch(DeadAgentTest::running));
    }

    @Test
    void tasksDieWithTheirAgentAndItsNeighboursDoNot() throws IOException {
        sandbox.server();
        Running agent = sandbox.agent("a");
        sandbox.agent("b");
        String neighbour = sandbox.submit(
                JobSpec.shell("echo > began; " + Sandbox.GATE),
                Options.builder().on("b"));
        sandbox.submit(JobSpec.shell(FAMILY), Options.builder().on("a"));
        sandbox.awaitLines("began", 1);

        assertTasksDieWith(agent);

        sandbox.write("go", "");
        assertThat(sandbox.finished(neighbour)).allMatch(task -> task.state() == TaskState.SUCCEEDED);
    }

    @Test
    void tasksDieWithAnEmbeddedRunEvenIfItsFirstGuardianWasKilled() throws IOException {
        sandbox.write("family", FAMILY);
        Running run = sandbox.start("run", "sh", "family");
        sandbox.awaitLines("pids", 4);
        ProcessHandle first = guardians(run).getFirst();
        first.destroyForcibly();
        Sandbox.await(() -> !first.isAlive() && !guardians(run).isEmpty());

        assertTasksDieWith(run);
    }

    private static List<ProcessHandle> guardians(Running agent) {
        return agent.process().children().filter(Sandbox::isGuardian).toList();
    }

    @Test
    void cgroupsAreRemovedAfterACrash() throws IOException {
        Root.require("cgroups");
        sandbox.write("family", "cat /proc/self/cgroup > cgroup\n" + FAMILY);
        Running run = sandbox.start("run", "--memory", "64M", "sh", "family");
        sandbox.awaitLines("pids", 4);
        List<Path> made = sandbox.lines("cgroup").stream()
                .map(line -> line.split(":", 3))
                .filter(fields -> fields[2].contains("dunlin-" + run.process().pid()))
                .map(fields -> Path.of("/sys/fs/cgroup", fields[1], fields[2]))
                .filter(Files::exists)
                .toList();
        assumeFalse(made.isEmpty(), "this machine gives an agent no memory cgroup of its own");

        assertTasksDieWith(run);

        assertThat(made).noneMatch(Files::exists);
    }
}
