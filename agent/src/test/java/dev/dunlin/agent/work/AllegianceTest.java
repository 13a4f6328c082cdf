package dev.dunlin.agent.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.protocol.PoolOffer;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class AllegianceTest {
    private static Optional<PoolOffer> offer(double cpuSeconds, double credits) {
        return Optional.of(new PoolOffer(1, cpuSeconds, credits));
    }

    @Test
    void payCountsBeforeWorkAndAnAnswerBeforeSilence() {
        assertThat(new Allegiance(List.of(offer(900, 0), offer(10, 1), offer(20, 0.5))).current())
                .isEqualTo(1);
        assertThat(new Allegiance(List.of(offer(10, 0), offer(20, 0))).current())
                .isEqualTo(1);
        assertThat(new Allegiance(List.of(Optional.empty(), offer(0, 0), offer(0, 0))).current())
                .isEqualTo(1);
    }

    @Test
    void itMovesOnlyForALastingGainAndNotAgainSoon() {
        Allegiance allegiance = new Allegiance(List.of(offer(10, 0), offer(0, 0)));
        List<Optional<PoolOffer>> second = List.of(offer(10, 0), offer(13, 0));

        assertThat(allegiance.look(second)).isEmpty();
        assertThat(allegiance.look(second)).isEmpty();
        assertThat(allegiance.look(second)).hasValue(1);
        assertThat(allegiance.look(List.of(offer(10, 0), offer(12, 0))))
                .as("the offer has faded")
                .isEmpty();

        allegiance.moved(1);
        List<Optional<PoolOffer>> first = List.of(offer(1000, 0), Optional.empty());
        for (int look = 1; look < 10; look++) {
            assertThat(allegiance.look(first)).isEmpty();
        }
        assertThat(allegiance.look(first)).hasValue(0);
    }

    @Test
    void offersThatOnlyWaverNeverMoveIt() {
        Random random = new Random(1);
        Allegiance allegiance = new Allegiance(List.of(offer(0, 0), offer(0, 0)));
        for (int look = 0; look < 1000; look++) {
            double price = look % 200 < 100 ? 0 : 1;
            double a = random.nextDouble(90, 110);
            double b = random.nextDouble(90, 110) * (look % 3 == 0 ? 5 : 1);
            assertThat(allegiance.look(List.of(offer(a, a * price), offer(b, b * price))))
                    .isEmpty();
        }
    }
}
