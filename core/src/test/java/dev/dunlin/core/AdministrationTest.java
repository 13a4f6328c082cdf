package dev.dunlin.core;

import static dev.dunlin.core.TestPool.MINUTE;
import static dev.dunlin.core.TestPool.SECOND;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Counts;
import dev.dunlin.api.Explanation;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AdministrationTest {
    private final TestPool pool = TestPool.live();

    @Test
    void pauseTakesBackEvenBacklogs() {
        pool.agent("a", 2);
        long job = pool.submit(1000, 20, task());
        pool.run(SECOND);
        pool.handle(new Event.Paused(true));
        pool.run(100);
        int started = pool.runs().size();
        pool.run(MINUTE);
        assertThat(pool.runs()).hasSize(started).hasSizeLessThan(110);
        assertThat(pool.core().idle()).isTrue();
        assertThat(pool.explain(job).summary()).contains("paused");

        pool.handle(new Event.Paused(false));
        pool.finish(job, MINUTE);
        assertThat(pool.counts(job).succeeded()).isEqualTo(1000);
    }

    @Test
    void emptyingTheQueueSparesWhatRunsAndStoppingSparesWhatWaits() {
        pool.agent("a", 2);
        long first = pool.submit(5, MINUTE, task());
        pool.run(SECOND);
        pool.handle(new Event.RunningStopped());
        pool.run(10 * SECOND);
        assertThat(pool.counts(first)).isEqualTo(new Counts(1, 2, 0, 0, 2, 0, 0));

        pool.handle(new Event.QueueEmptied());
        pool.finish(first, 2 * MINUTE);
        assertThat(pool.counts(first)).isEqualTo(new Counts(0, 0, 2, 0, 3, 0, 0));
    }

    @Test
    void groupServesOnlyTheUsersThatItAllows() {
        pool.agent("a", 2, Map.of("group", "release"));
        pool.configure(settings -> settings.withGroup("release", List.of("ann")));
        long allowed = pool.submit(1, SECOND, task().user("ann"));
        long other = pool.submit(1, SECOND, task().user("bob"));
        pool.finish(allowed, MINUTE);
        assertThat(pool.runs(other)).isEmpty();
        assertThat(pool.explain(other).obstacles())
                .map(Explanation.Obstacle::kind)
                .containsExactly("rights");

        pool.configure(settings -> settings.withGroup("release", null));
        pool.finish(other, MINUTE);
    }
}
