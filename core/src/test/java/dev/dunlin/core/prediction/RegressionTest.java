package dev.dunlin.core.prediction;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RegressionTest {
    private static final Host HOST = host("a");

    private final Random random = new Random(1);
    private final Regression regression = new Regression();

    private static Host host(String name) {
        return new Host(name, Map.of(), 0);
    }

    private Work work(double n, double cpus) {
        return new Work("ann", "solve", cpus, 1, 0, 0, Map.of("n", n, "seed", (double) random.nextInt(1000)));
    }

    private double noisy(double millis) {
        return millis * Math.exp(0.05 * random.nextGaussian());
    }

    private double median(Work work, @Nullable Host host) {
        return requireNonNull(regression.predict(work, host)).median();
    }

    static Stream<Named<DoubleBinaryOperator>> laws() {
        return Stream.of(
                Named.of("a power", (n, _) -> 3 * Math.pow(n, 2.5)),
                Named.of("a constant plus a line", (n, _) -> 2000 + 100 * n),
                Named.of("a constant plus a square", (n, _) -> 5000 + 10 * n * n),
                Named.of("n log n", (n, _) -> 50 * (n + 2) * Math.log(n + 2)),
                Named.of("an exponential", (n, _) -> 300 + Math.pow(1.3, n)),
                Named.of("Amdahl's law", (_, cpus) -> 1000 + 16_000 / cpus),
                Named.of("work shared by CPUs", (n, cpus) -> 500 + 40 * n * n / cpus));
    }

    @ParameterizedTest
    @MethodSource("laws")
    void findsTheLawAmongNoiseWildRunsAndAParameterThatMeansNothing(DoubleBinaryOperator law) {
        for (int run = 0; run < 60; run++) {
            double n = 1 + random.nextInt(40);
            double cpus = 1 << random.nextInt(4);
            double wild = run % 20 == 3 ? 20 : run % 20 == 9 ? 0.02 : 1;
            regression.learn(work(n, cpus), HOST, wild * noisy(law.applyAsDouble(n, cpus)));
        }

        assertThat(median(work(25, 3), null)).isCloseTo(law.applyAsDouble(25, 3), withinPercentage(8));
        assertThat(median(work(60, 16), null)).isCloseTo(law.applyAsDouble(60, 16), withinPercentage(25));
    }

    @Test
    void separatesMachinesFromSizes() {
        for (int run = 0; run < 30; run++) {
            double n = 1 + random.nextInt(40);
            regression.learn(work(n, 1), host("m" + run % 3), noisy(100 * n * (1 << (run % 3))));
        }

        assertThat(median(work(20, 1), host("m0"))).isCloseTo(2000, withinPercentage(10));
        assertThat(median(work(20, 1), host("m2"))).isCloseTo(8000, withinPercentage(10));
        assertThat(median(work(20, 1), host("new"))).isBetween(2000.0, 8000.0);
    }

    @Test
    void remembersValuesThatFollowNoLaw() {
        List<Double> millis = List.of(900.0, 7000.0, 300.0, 2500.0, 400.0, 5000.0);
        for (int run = 0; run < 18; run++) {
            regression.learn(indexed(run % 6), HOST, noisy(millis.get(run % 6)));
        }

        for (int index = 0; index < 6; index++) {
            assertThat(median(indexed(index), null)).isCloseTo(millis.get(index), withinPercentage(15));
        }
    }

    private static Work indexed(double index) {
        return new Work("ann", "test", 1, 1, 0, 0, Map.of("index", index));
    }

    @Test
    void manyEqualTasksDoNotPushOutTheLawAndANewSpeedIsFollowed() {
        for (int run = 0; run < 2020; run++) {
            double index = run < 20 ? run : 5;
            regression.learn(indexed(index), HOST, noisy(50 + 100 * index));
        }
        assertThat(median(indexed(30), null)).isCloseTo(3050, withinPercentage(15));

        for (int index = 1; index <= 7; index++) {
            regression.learn(indexed(index + 10), HOST, noisy(50 + 100 * (index + 10)) / 3);
        }
        assertThat(median(indexed(15), null)).isCloseTo(1550 / 3.0, withinPercentage(20));
    }

    @Test
    void saysNothingOfEqualTasksAndNothingAbsurdOfAnyValues() {
        for (int run = 0; run < 10; run++) {
            regression.learn(indexed(1), HOST, noisy(1000));
        }
        assertThat(regression.predict(indexed(1), HOST)).isNull();

        double[] values = {0, -1, 1, 2, 1e-320, 1e308, -1e308, 1e15, 1e15 + 1};
        int spoken = 0;
        for (int round = 0; round < 60; round++) {
            Regression fresh = new Regression();
            int[] some = random.ints(3, 0, values.length).toArray();
            for (int run = 0; run < 12; run++) {
                int which = random.nextInt(3);
                fresh.learn(indexed(values[some[which]]), HOST, which * which * 1e7 * random.nextDouble());
                Spread spread = fresh.predict(indexed(values[random.nextInt(values.length)]), null);
                if (spread != null) {
                    assertThat(spread.longest()).isBetween(0.0, 1e15);
                    spoken++;
                }
            }
        }
        assertThat(spoken).isGreaterThan(100);
    }
}
