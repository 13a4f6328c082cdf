package dev.dunlin.cli;

import static dev.dunlin.cli.Sandbox.GATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.dunlin.api.Cause;
import dev.dunlin.api.TaskState;
import dev.dunlin.api.TaskStatus;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Cancelling and time limits, down to the last process. */
class StoppingTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    /** Each child is harder to find than the one before, and all ignore SIGTERM. */
    private static final String FAMILY = """
            trap '' TERM
            sleep 100 & echo $! >> pids
            setsid sleep 100 & echo $! >> pids
            (setsid sleep 100 & echo $! >> pids)
            (setsid env -i sleep 100 & echo $! >> pids)
            wait
            """;

    private static final String LIST_SURVIVORS =
            "for pid in $(cat pids); do grep -s ^State /proc/$pid/status | grep -v zombie; done; echo checked";

    @Test
    void descendantsAreGoneBeforeTheSlotIsReused() throws IOException {
        sandbox.server();
        sandbox.agent("a", "--cpus", "1");
        String cancelled = sandbox.submit("--grace", "200ms", "--shell", FAMILY);
        sandbox.awaitLines("pids", 4);
        String next = sandbox.submit("--shell", LIST_SURVIVORS);

        sandbox.run("cancel", cancelled).succeeded();

        assertThat(sandbox.finished(cancelled)).extracting(TaskStatus::state).containsExactly(TaskState.CANCELLED);
        sandbox.finished(next);
        assertThat(sandbox.output(next, 1)).isEqualTo("checked\n");

        sandbox.write("1", FAMILY);
        sandbox.write("2", LIST_SURVIVORS);
        String timed = sandbox.submit("--array", "1-2", "--time-limit", "2s", "--grace", "200ms", "sh", "{index}");

        assertThat(sandbox.finished(timed)).extracting(TaskStatus::cause).containsExactly(Cause.TIMEOUT, null);
        assertThat(sandbox.lines("pids")).hasSize(8);
        assertThat(sandbox.output(timed, 2)).isEqualTo("checked\n");
    }

    @Test
    void whatASuccessfulTaskLeavesBehindIsEnded() throws IOException {
        sandbox.write("1", "sleep 100 >/dev/null 2>&1 & echo $! >> pids");
        sandbox.write("2", "setsid sleep 100 & echo $! >> pids");
        sandbox.write("3", LIST_SURVIVORS);

        Running run = sandbox.run("run", "--slots", "1", "--array", "1-3", "sh", "{index}");

        assertThat(run.succeeded().out()).isEqualTo("checked\n");
        assertThat(sandbox.lines("pids")).hasSize(2);
    }

    @Test
    void graceLetsOneTaskSaveItsStateAndEndsTheOther() throws IOException {
        checkGrace(Map.of());
    }

    @Test
    @Tag("long")
    void portableLauncherGivesTheSameGrace() throws IOException {
        checkGrace(Sandbox.PORTABLE);
    }

    private void checkGrace(Map<String, String> agentEnvironment) throws IOException {
        sandbox.server();
        sandbox.agent(agentEnvironment, "a", "--cpus", "2");
        sandbox.write("1", "trap 'echo state > saved; printf last; exit 0' TERM; echo >> ready; " + GATE);
        sandbox.write("2", "trap '' TERM; sleep 100 & echo $! > pids; echo >> ready; wait");
        sandbox.write("3", LIST_SURVIVORS);
        String job = sandbox.submit("--array", "1-2", "--grace", "2s", "sh", "{index}");
        sandbox.awaitLines("ready", 2);

        sandbox.api().cancel(Long.parseLong(job), null);

        List<TaskStatus> tasks = sandbox.finished(job);
        assertThat(tasks)
                .extracting(TaskStatus::state, TaskStatus::exitCode)
                .containsExactly(tuple(TaskState.CANCELLED, 0), tuple(TaskState.CANCELLED, 137));
        assertThat(sandbox.lines("saved")).containsExactly("state");
        assertThat(sandbox.output(job, 1)).isEqualTo("last");
        assertThat(tasks.getLast().durationMicros()).isGreaterThanOrEqualTo(2_000_000);
        assertThat(sandbox.start(Map.of(), List.of("sh", "3")).succeeded().out())
                .isEqualTo("checked\n");
    }

    @Test
    void suspendedTaskIsWokenToSaveItsState() {
        Running run =
                sandbox.run("run", "--time-limit", "1s", "--shell", "trap 'echo saved; exit' TERM; kill -STOP $$");

        assertThat(run.exited(1).out()).isEqualTo("saved\n");
    }

    @Test
    void timeInTheQueueCountsForTheTimeToLiveButNotForTheTimeLimit() {
        sandbox.server();
        String limited = sandbox.submit("--param", "seconds=0,100", "--time-limit", "1s", "sleep", "{seconds}");
        String expiring = sandbox.submit("--array", "1-3", "--ttl", "1s", "touch", "ran");

        assertThat(sandbox.run("wait", expiring).exited(1).err())
                .contains("3 tasks did not start within the time to live");
        sandbox.agent("a", "--cpus", "2");

        List<TaskStatus> tasks = sandbox.finished(limited);
        assertThat(tasks)
                .extracting(TaskStatus::state, TaskStatus::cause)
                .containsExactly(tuple(TaskState.SUCCEEDED, null), tuple(TaskState.FAILED, Cause.TIMEOUT));
        assertThat(tasks.getLast().message()).contains("time limit of 1s");
        assertThat(tasks.getLast().durationMicros()).isGreaterThanOrEqualTo(1_000_000);
        assertThat(sandbox.counts(expiring).expired()).isEqualTo(3);
        assertThat(sandbox.work().resolve("ran")).doesNotExist();
    }

    @Test
    void cancellingOneTaskLeavesTheOthersAndRetryRevivesIt() throws IOException {
        sandbox.server();
        sandbox.agent("a", "--cpus", "1");
        String job = sandbox.submit("--array", "1-4", "--shell", "echo {index} >> ran; " + GATE);
        sandbox.awaitLines("ran", 1);

        sandbox.run("cancel", job, "3").succeeded();
        sandbox.run("cancel", job, "1").succeeded();
        sandbox.awaitLines("ran", 2);
        sandbox.write("go", "");

        assertThat(sandbox.finished(job))
                .extracting(TaskStatus::state)
                .containsExactly(TaskState.CANCELLED, TaskState.SUCCEEDED, TaskState.CANCELLED, TaskState.SUCCEEDED);
        assertThat(sandbox.lines("ran")).containsExactly("1", "2", "4");

        sandbox.run("retry", job).succeeded();
        assertThat(sandbox.finished(job)).extracting(TaskStatus::state).containsOnly(TaskState.SUCCEEDED);
        assertThat(sandbox.lines("ran")).containsExactly("1", "2", "4", "1", "3");
    }
}
