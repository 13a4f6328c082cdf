package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.TaskState;
import dev.dunlin.api.TaskStatus;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryTest {
    private static final long LIMIT_BYTES = 64 << 20;

    /** Holds the given amount until its reader, which never reads, ends. */
    private static final String HOLD = "hold() { dd if=/dev/zero bs=$1 count=1 2>/dev/null | sleep $2; }; ";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @ValueSource(strings = {"-Ddunlin.cgroups=true", "-Ddunlin.cgroups=false", "-Ddunlin.launcher=portable"})
    @Tag("long")
    void onlyTasksWhoseTreesPassTheLimitFail(String javaOption) {
        sandbox.server();
        sandbox.agent(Map.of("DUNLIN_JAVA_OPTS", javaOption), "a", "--cpus", "4", "--memory", "2G");
        String script = HOLD + """
                case $DUNLIN_TASK in
                3) hold 200M 50; sleep 50 ;;
                7) for i in 1 2 3 4 5; do hold 40M 50 & done; sleep 50 ;;
                *) hold 20M 0.1 ;;
                esac""";

        String job = sandbox.submit(
                JobSpec.shell(script).array("1-20"), Options.builder().memoryBytes(LIMIT_BYTES));

        assertThat(sandbox.finished(job))
                .filteredOn(task -> task.state() != TaskState.SUCCEEDED)
                .allSatisfy(task -> {
                    assertThat(task.cause()).isEqualTo(Cause.MEMORY);
                    assertThat(task.message()).containsPattern("limit of 64(\\.0)? MiB.* peak of [\\d.]+ MiB");
                    assertThat(task.peakMemoryBytes()).isGreaterThanOrEqualTo(LIMIT_BYTES);
                })
                .extracting(TaskStatus::task)
                .containsExactly(3, 7);
    }

    @Test
    void aRetryGetsMoreMemory() {
        sandbox.server();
        sandbox.agent("a", "--cpus", "1", "--memory", "2G");

        String job = sandbox.submit(
                JobSpec.shell(HOLD + "case $DUNLIN_TASK in 1) hold 90M 3 ;; *) sleep 0.05 ;; esac")
                        .array("1-3"),
                Options.builder().memoryBytes(LIMIT_BYTES).maxMemoryBytes(2 * LIMIT_BYTES));

        assertThat(sandbox.finished(job)).allMatch(task -> task.state() == TaskState.SUCCEEDED);
        assertThat(sandbox.api().attempts(Long.parseLong(job), 1))
                .extracting(Attempt::cause)
                .containsExactly(Cause.MEMORY, null);
    }
}
