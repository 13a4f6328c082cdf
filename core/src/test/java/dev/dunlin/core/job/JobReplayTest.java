package dev.dunlin.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.TaskState;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class JobReplayTest {
    private static final JobTerms TERMS = JobTerms.of(
            JobSpec.command("true").options(Options.builder().user("ann").build()));

    @Property(seed = "1", tries = 200)
    void aJobReadBackIsTheJobThatWasWritten(
            @ForAll long seed,
            @ForAll @IntRange(min = 1, max = 20) int size,
            @ForAll @IntRange(max = 79) int snapshotAt) {
        Random random = new Random(seed);
        Change.Added added = new Change.Added(TERMS, RoaringBitmap.bitmapOfRange(1, size + 1L), 0, 0);
        Job live = new Job(1, added);
        List<Change> whole = new ArrayList<>(List.of(added));
        List<Change> compacted = new ArrayList<>();
        for (int now = 0; now < 80; now++) {
            if (now == snapshotAt) {
                compacted.clear();
                compacted.add(live.snapshot());
            }
            live.tasks().endBackoff(now);
            Change change = legalChange(live.tasks(), random, now);
            live.apply(change);
            whole.add(change);
            compacted.add(change);
            assertThat(live.counts(0).total())
                    .as("each task is in one place")
                    .isEqualTo(live.tasks().all().last());
        }
        assertThat(state(Job.replay(1, whole))).isEqualTo(state(live));
        assertThat(state(Job.replay(1, compacted))).isEqualTo(state(live));
    }

    @Test
    void revivalRestoresRetriesButAttemptNumbersGoOn() {
        RoaringBitmap one = RoaringBitmap.bitmapOf(1);
        Job job = Job.replay(
                1,
                List.of(
                        new Change.Added(TERMS, one, 0, 0),
                        new Change.Assigned("a", one),
                        new Change.Requeued("a", one, true, 1000),
                        new Change.Assigned("b", one),
                        new Change.Ended("b", one, TaskState.FAILED)));
        assertThat(job.finished()).isTrue();
        assertThat(job.tasks().failures(1)).isEqualTo(1);
        job.apply(new Change.Revived(one, 5000));
        assertThat(job.readyCount()).isEqualTo(1);
        assertThat(job.tasks().failures(1)).isZero();
        assertThat(job.tasks().attempt(1)).isEqualTo(3);
    }

    /** The end of a back-off is not stored, so jobs are compared once time has caught up. */
    private static List<Object> state(Job job) {
        job.tasks().endBackoff(80);
        Change.Snapshot all = job.snapshot();
        return List.of(
                job.counts(0),
                all.inputBytes(),
                all.queuedAtMillis(),
                all.ready(),
                all.delayed(),
                all.held(),
                all.stopping(),
                all.ended(),
                all.attempts(),
                all.failures());
    }

    private static Change legalChange(Tasks tasks, Random random, long now) {
        String agent = random.nextBoolean() ? "a" : "b";
        while (true) {
            int kind = random.nextInt(10);
            RoaringBitmap some = new RoaringBitmap();
            for (int task : switch (kind) {
                case 0, 1, 2 -> tasks.ready();
                case 3 -> tasks.unassigned();
                case 4 -> RoaringBitmap.or(tasks.ended(TaskState.FAILED), tasks.ended(TaskState.CANCELLED));
                default -> tasks.held(agent);
            }) {
                if (random.nextBoolean()) {
                    some.add(task);
                }
            }
            if (!some.isEmpty()) {
                return switch (kind) {
                    case 0, 1, 2 -> new Change.Assigned(agent, some);
                    case 3 -> new Change.Dropped(some, TaskState.CANCELLED);
                    case 4 -> new Change.Revived(some, now);
                    case 5 -> new Change.Returned(agent, some);
                    case 6 -> new Change.Stopping(some);
                    case 7, 8 -> new Change.Requeued(agent, some, kind == 7, now + random.nextInt(10));
                    default ->
                        new Change.Ended(agent, some, random.nextBoolean() ? TaskState.FAILED : TaskState.SUCCEEDED);
                };
            }
            if (random.nextInt(10) == 0) {
                return new Change.Appended(tasks.all().last() + 1, 2, random.nextInt(100));
            }
        }
    }
}
