package dev.dunlin.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Activity;
import dev.dunlin.api.Counts;
import dev.dunlin.api.Limits;
import dev.dunlin.core.Census;
import dev.dunlin.protocol.Resources;
import org.junit.jupiter.api.Test;

class TimelineTest {
    private static final Census EMPTY = new Census(0, Counts.NONE, 0, 0, Resources.NONE, Resources.NONE);

    private final Timeline timeline = new Timeline(0);

    @Test
    void ratesAreMeansOverTheTimeThatReallyPassed() {
        timeline.add(2000, 10, 2, EMPTY);
        timeline.add(2000, 20, 2, EMPTY);
        timeline.add(12_000, 110, 2, EMPTY);

        assertThat(timeline.after(0)).map(Activity.Sample::endedPerSecond).containsExactly(5.0, 10.0);
        assertThat(timeline.after(0)).map(Activity.Sample::failedPerSecond).containsExactly(1.0, 0.0);
    }

    @Test
    void onlyTheNewestSamplesAreKept() {
        for (int at = 1; at <= 2 * Limits.ACTIVITY_SAMPLES; at++) {
            timeline.add(at, 0, 0, EMPTY);
        }

        assertThat(timeline.after(0)).hasSize(Limits.ACTIVITY_SAMPLES);
        assertThat(timeline.after(0).getFirst().atMillis()).isEqualTo(Limits.ACTIVITY_SAMPLES + 1);
    }
}
