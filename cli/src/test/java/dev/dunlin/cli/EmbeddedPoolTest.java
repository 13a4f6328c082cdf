package dev.dunlin.cli;

import static dev.dunlin.cli.Sandbox.GATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.store.Database;
import dev.dunlin.store.TestPostgres;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A bare {@code dunlin run}, with no server. */
class EmbeddedPoolTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void summaryExplainsFailuresAndRetryRunsOnlyThose() throws IOException {
        sandbox.write("names", "ant\nbee\n\ncat\ndog\n");
        sandbox.write("ant", "1\n");
        sandbox.write("dog", "4\n");

        Running run = sandbox.run("run", "--each-line", "names", "--shell", "echo {} >> ran; cat {}")
                .exited(1);

        assertThat(run.out()).isEqualTo("1\n4\n");
        assertThat(run.err())
                .contains("Job 1 failed", "2 succeeded, 2 failed", "2 tasks (2, 3), exit: It exited with status 1")
                .contains("task 2 (bee) wrote:", "| cat: bee: No such file", "dunlin retry 1")
                .doesNotContain("\r", "█");
        assertThat(sandbox.json("jobs").findValuesAsString("state")).containsExactly("failed");
        assertThat(sandbox.json("status", "1").at("/counts/failed").asInt()).isEqualTo(2);

        sandbox.write("bee", "2\n");
        sandbox.write("cat", "3\n");
        assertThat(sandbox.run("retry", "1").succeeded().out()).isEqualTo("2\n3\n");
        assertThat(sandbox.lines("ran")).containsExactlyInAnyOrder("ant", "bee", "cat", "dog", "bee", "cat");
        assertThat(sandbox.run("logs", "1").succeeded().out()).isEqualTo("1\n2\n3\n4\n");
    }

    @Test
    void secondRunGoesOnWhenTheFirstEnds() throws IOException {
        Running first = sandbox.start("run", "--shell", "echo first; " + GATE).awaitOut("first");
        Running second = sandbox.start(
                "run",
                "--slots",
                "2",
                "--array",
                "1-6",
                "--shell",
                "mkdir -p second; cd second; echo {index} >> ran; " + GATE + "; echo {index}");
        sandbox.awaitLines("second/ran", 2);

        sandbox.write("go", "");
        assertThat(first.succeeded().out()).isEqualTo("first\n");
        sandbox.write("second/go", "");

        assertThat(second.succeeded().out()).isEqualTo("1\n2\n3\n4\n5\n6\n");
        assertThat(sandbox.lines("second/ran")).hasSize(6);
    }

    @Test
    void killedRunIsResumedWithoutRepeatingWhatSucceeded() throws IOException {
        Running run = sandbox.start(
                "run",
                "--slots",
                "1",
                "--array",
                "1-5",
                "--shell",
                "echo {index} >> ran; [ {index} != 3 ] || " + GATE + "; echo {index}");
        run.awaitOut("1\n2\n");
        sandbox.awaitLines("ran", 3);

        run.kill();
        sandbox.write("go", "");

        assertThat(sandbox.run("status", "1").succeeded().err()).contains("dunlin retry 1");
        assertThat(sandbox.run("retry", "1").succeeded().out()).isEqualTo("3\n4\n5\n");
        assertThat(sandbox.lines("ran")).containsExactlyInAnyOrder("1", "2", "3", "3", "4", "5");
    }

    @Test
    void crashedServerLeavesItsHomeToTheEmbeddedPoolUnlessItIsConfigured() throws IOException {
        Running server = sandbox.server();
        String job = sandbox.submit("touch", "ran");
        assertThat(sandbox.run("jobs").succeeded().out()).contains("touch");
        String address = sandbox.endpoint().address().toString();
        server.kill();

        assertThat(sandbox.run(Map.of("DUNLIN_SERVER", address), "run", "touch", "ran")
                        .exited(3)
                        .err())
                .contains("Cannot reach the server");
        assertThat(sandbox.start("run", "echo", "here").succeeded().out()).isEqualTo("here\n");
        assertThat(sandbox.run("wait", job).exited(3).err()).contains("no server is running");
        assertThat(sandbox.run("logs", job, "--follow").exited(3).err()).contains("no server is running");
        assertThat(sandbox.work().resolve("ran")).doesNotExist();

        sandbox.server();
        assertThat(sandbox.counts(job).waiting()).isEqualTo(1);
    }

    @Test
    void homeOfAPoolOnPostgresNeverFallsBack() {
        new InProcessServer(
                        sandbox.home(), Database.postgres(TestPostgres.shared().newDatabase()))
                .close();

        assertThat(sandbox.run("run", "true").exited(3).err()).contains("Cannot reach the server");
    }

    @Test
    void terminalShowsProgressAndControlCCancels() throws IOException {
        sandbox.write(
                "task", "[ $1 -le 2 ] && exec sleep 0.2; trap 'echo >> stopped; exit' TERM; echo >> ready; " + GATE);
        Running run = sandbox.startOnTerminal("run --slots 1 --array 1-8 sh task {index}");
        run.awaitOut("2/8");
        sandbox.awaitLines("ready", 1);
        assertThat(run.out()).containsPattern("█{4}░{12} 2/8  [\\d.,]+/(s|min)  [^\\r]+ left");

        run.process().getOutputStream().write(3);
        run.process().getOutputStream().flush();

        assertThat(run.exited(1).out()).contains("Job 1 was cancelled", "2 succeeded, 6 cancelled");
        assertThat(sandbox.lines("stopped")).hasSize(1);
    }

    @Test
    void refusalsHaveTheirOwnExitStatusAndRunNothing() {
        assertThat(sandbox.run("run", "--slots", "1", "--cpus", "2", "touch", "ran")
                        .exited(2)
                        .err())
                .contains("raise --slots")
                .hasLineCount(1);
        assertThat(sandbox.run("submit", "touch", "ran").exited(3).err()).contains("No server is running");
        assertThat(sandbox.run("status", "1").exited(2).err())
                .containsIgnoringCase("job 1")
                .hasLineCount(1);
        assertThat(sandbox.work()).isEmptyDirectory();
    }
}
