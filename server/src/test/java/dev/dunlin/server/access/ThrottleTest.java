package dev.dunlin.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ThrottleTest {
    private final Throttle throttle = new Throttle(3, Duration.ofSeconds(10), "salt");

    private void useUp(String key) {
        for (int i = 0; i < 3; i++) {
            assertThat(throttle.charge(key, 0)).isZero();
        }
    }

    @Test
    void allowsABurstAndThenOneForEachPause() {
        useUp("key");

        assertThat(throttle.charge("key", 4000)).isEqualTo(6000);
        assertThat(throttle.charge("other", 4000)).isZero();
        assertThat(throttle.charge("key", 10_000)).isZero();
        assertThat(throttle.charge("key", 10_000)).isEqualTo(10_000);
    }

    @Test
    void successesCostNothing() {
        for (int i = 0; i < 10; i++) {
            assertThat(throttle.charge("key", 0)).isZero();
            throttle.refund("key");
        }
    }

    @Test
    void aFloodOfOtherKeysFreesNone() {
        useUp("key");
        IntStream.range(0, 50_000).forEach(other -> throttle.charge("other" + other, 0));

        assertThat(throttle.charge("key", 0)).isPositive();
    }
}
