package dev.dunlin.cli;

import static dev.dunlin.cli.Journal.oneTo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.Cause;
import dev.dunlin.api.Options;
import dev.dunlin.api.RemoteCallable;
import dev.dunlin.api.TaskState;
import dev.dunlin.api.TaskStatus;
import dev.dunlin.client.Dunlin;
import dev.dunlin.client.Job;
import dev.dunlin.client.TaskFailedException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One task misbehaves among thousands of quick ones, which travel to workers in batches. */
class JavaIsolationTest {
    private static final int TASKS = 4000;
    private static final int CULPRIT = 3001;
    private static final long SMALL_HEAP_BYTES = 32 << 20;

    /** Grows in a worker, and keeps its heap full even after the error. */
    private static final List<long[]> hoard = new ArrayList<>();

    @RegisterExtension
    static final SharedPool pool = new SharedPool();

    private final Journal journal;

    JavaIsolationTest() throws IOException {
        journal = pool.journal();
    }

    @Test
    void exit() throws IOException {
        Job job = start(Options.builder(), () -> {
            System.out.print("last words");
            System.exit(0);
            return 0;
        });
        assertThat(onlyTheCulpritFails(job, Cause.EXIT).exitCode()).isZero();
        assertThat(job.stdout(CULPRIT)).asString().isEqualTo("last words");
        assertThatThrownBy(job.results()::join)
                .hasCauseInstanceOf(TaskFailedException.class)
                .hasMessageContaining("Task " + CULPRIT);
    }

    @Test
    void halt() throws IOException {
        Job job = start(Options.builder(), () -> {
            Runtime.getRuntime().halt(7);
            return 0;
        });
        assertThat(onlyTheCulpritFails(job, Cause.EXIT).exitCode()).isEqualTo(7);
    }

    @Test
    void resultsOutliveTheWorkerThatHadNotSentThem() {
        List<Integer> numbers = oneTo(TASKS);
        var futures = numbers.stream()
                .map(n -> pool.dunlin().submit(() -> {
                    if (n % 1300 == 0) {
                        Runtime.getRuntime().halt(1);
                    }
                    return n.toString().repeat(n % 500);
                }))
                .toList();
        for (int n : numbers) {
            assertThat(futures.get(n - 1).exceptionally(_ -> "failed").join())
                    .isEqualTo(n % 1300 == 0 ? "failed" : Integer.toString(n).repeat(n % 500));
        }
    }

    @Test
    @Tag("long")
    void oneHugeAllocation() throws IOException {
        Job job = start(Options.builder().memoryBytes(SMALL_HEAP_BYTES), () -> new long[100_000_000].length);
        assertThat(onlyTheCulpritFails(job, Cause.MEMORY).message()).contains("out of memory");
    }

    @Test
    void heapThatStaysFull() throws IOException {
        Job job = start(Options.builder().memoryBytes(SMALL_HEAP_BYTES), () -> {
            while (true) {
                hoard.add(new long[100]);
            }
        });
        assertThat(onlyTheCulpritFails(job, Cause.MEMORY).message()).contains("out of memory");
    }

    @Test
    void largeArgumentsAfterSmallOnesDoNotFillTheHeapTogether() {
        List<byte[]> inputs = new ArrayList<>(Collections.nCopies(TASKS, new byte[0]));
        inputs.addAll(Collections.nCopies(16, new byte[2 << 20]));
        assertThat(pool.with(Options.builder().memoryBytes(16 << 20).cpus(2))
                        .map(inputs, bytes -> bytes.length)
                        .join())
                .isEqualTo(inputs.stream().map(bytes -> bytes.length).toList());
    }

    @Test
    void ignoredInterruption() throws IOException {
        Job job = start(Options.builder().grace(Duration.ZERO), () -> {
            while (true) {
                LockSupport.parkNanos(1_000_000);
                Thread.interrupted();
            }
        });
        // The tasks that shared its batch do not wait for it.
        Sandbox.await(() -> job.status().counts().succeeded() == TASKS - 1);
        journal.await(CULPRIT);
        assertThat(job.cancel(CULPRIT)).isTrue();
        assertThat(onlyTheCulpritFails(job, Cause.CANCELLED).state()).isEqualTo(TaskState.CANCELLED);
    }

    @Test
    void cancellingWithoutGraceSparesTheRestOfTheBatch() throws IOException {
        Journal ran = journal;
        Dunlin dunlin = pool.with(Options.builder().grace(Duration.ZERO));
        Job job = dunlin.job(dunlin.map(oneTo(TASKS), n -> {
                    LockSupport.parkNanos(200_000);
                    return ran.note(n);
                })
                .jobId());
        // A task that has left its note is over or nearly so, and the order to stop it finds the worker at a later one.
        Set<Integer> cancelled = new HashSet<>();
        while (cancelled.size() < 30 && !job.status().counts().finished()) {
            List<Integer> notes = journal.notes();
            if (!notes.isEmpty() && cancelled.add(notes.getLast())) {
                job.cancel(notes.getLast());
            }
        }
        assertThat(job.completion().join().total()).isEqualTo(TASKS);
        assertThat(job.tasks().filter(task -> !cancelled.contains(task.task())))
                .isNotEmpty()
                .allMatch(task -> task.state() == TaskState.SUCCEEDED && task.attempts() == 1);
        assertThat(journal.notes()).isEqualTo(oneTo(TASKS));
    }

    @Test
    void timeLimit() throws IOException {
        Job job = start(Options.builder().timeLimit(Duration.ofSeconds(3)), () -> {
            Thread.sleep(Duration.ofHours(1));
            return 0;
        });
        assertThat(onlyTheCulpritFails(job, Cause.TIMEOUT).message()).contains("time limit");
    }

    private Job start(Options.Builder options, RemoteCallable<Integer> misdeed) {
        Journal ran = journal;
        long id = pool.with(options)
                .map(oneTo(TASKS), n -> ran.note(n) == CULPRIT ? misdeed.call() : n)
                .jobId();
        return pool.dunlin().job(id);
    }

    private TaskStatus onlyTheCulpritFails(Job job, Cause cause) throws IOException {
        assertThat(job.completion().join().total()).isEqualTo(TASKS);
        List<TaskStatus> tasks = job.tasks().toList();
        assertThat(tasks.stream()
                        .filter(task -> task.state() != TaskState.SUCCEEDED)
                        .map(TaskStatus::task))
                .containsExactly(CULPRIT);
        assertThat(tasks).allMatch(task -> task.attempts() == 1);
        assertThat(journal.notes()).isEqualTo(oneTo(TASKS));
        assertThat(tasks.get(CULPRIT - 1).cause()).isEqualTo(cause);
        return tasks.get(CULPRIT - 1);
    }
}
