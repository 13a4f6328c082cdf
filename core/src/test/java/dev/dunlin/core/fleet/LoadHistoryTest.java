package dev.dunlin.core.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class LoadHistoryTest {
    @Test
    void meansStayCloseAfterManyChanges() {
        LoadHistory history = new LoadHistory(0);
        for (int second = 0; second < 1000; second++) {
            history.change(second < 900 ? 1 - second % 2 * 0.2 : 0.1, second * 1000L);
        }
        assertThat(history.mean(1_000_000, 1_000_000)).isCloseTo(0.82, within(0.001));
        assertThat(history.mean(400_000, 1_000_000)).isCloseTo(0.7, within(0.1));
        assertThat(history.mean(10_000, 1_000_000)).isCloseTo(0.1, within(0.001));
    }
}
