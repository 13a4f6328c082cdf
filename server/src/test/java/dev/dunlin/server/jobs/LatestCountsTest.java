package dev.dunlin.server.jobs;

import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.Counts;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobUpdate;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class LatestCountsTest {
    private static final Duration FOR_EVER = Duration.ofDays(1);

    private final LatestCounts latest = new LatestCounts();

    private void commit(long cursor, long waiting) {
        latest.offer(new JobUpdate(1, cursor, List.of(), List.of(), new Counts(waiting, 0, cursor, 0, 0, 0, 0)));
    }

    @Test
    void onlyTheNewestIsKeptAndTakenOnce() throws InterruptedException {
        commit(1, 9);
        commit(2, 8);
        assertThat(latest.take(ZERO, FOR_EVER).cursor()).isEqualTo(2);
        assertThat(latest.take(ZERO, ZERO)).isNull();
    }

    @Test
    void theEndIsToldWithoutAPauseEvenIfTheJobRunsAgain() throws InterruptedException {
        commit(1, 1);
        Thread.ofVirtual().start(() -> {
            commit(2, 0);
            commit(3, 5);
        });
        assertThat(latest.take(FOR_EVER, FOR_EVER).cursor()).isEqualTo(2);
    }

    @Test
    void aFailureEndsTheWait() {
        latest.failed(DunlinException.notFound("Purged."));
        assertThatThrownBy(() -> latest.take(FOR_EVER, FOR_EVER)).hasMessage("Purged.");
    }
}
