package dev.dunlin.core.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FitTest {
    /** Terms of very different sizes, of which some are always 0 and some repeat the first. */
    private static List<Fit.Sample> noise(Random random, int rows, int terms) {
        double[] scales = random.doubles(terms)
                .map(u -> u < 0.1 ? 0 : Math.pow(10, 12 * u - 6))
                .toArray();
        boolean repeats = random.nextBoolean();
        return IntStream.range(0, rows)
                .mapToObj(_ -> {
                    double[] row = IntStream.range(0, terms)
                            .mapToDouble(i -> scales[i] * random.nextDouble())
                            .toArray();
                    row[terms - 1] = repeats ? 3 * row[0] : row[terms - 1];
                    return new Fit.Sample(row, 0.1 + random.nextDouble());
                })
                .toList();
    }

    @Test
    void noFactorIsNegativeAndNoChangeOfOneLessensTheError() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            int terms = 1 + random.nextInt(10);
            List<Fit.Sample> samples = noise(random, 1 + random.nextInt(30), terms);
            Fit fit = Fit.of(samples);
            for (int term = 0; term < terms; term++) {
                double slope = 0;
                double squares = 0;
                for (Fit.Sample sample : samples) {
                    double relative = sample.terms()[term] / sample.time();
                    slope += relative * (fit.predict(sample.terms()) / sample.time() - 1);
                    squares += relative * relative;
                }
                double scaled = squares == 0 ? 0 : slope / Math.sqrt(squares);
                assertThat(fit.factor(term)).as("seed %d", seed).isNotNegative();
                assertThat(scaled).as("seed %d", seed).isBetween(-1e-6, fit.factor(term) > 0 ? 1e-6 : Double.MAX_VALUE);
            }
        }
    }

    @Test
    void leavingOneOutIsFittingTheOthers() {
        for (int seed = 0; seed < 50; seed++) {
            List<Fit.Sample> samples = noise(new Random(seed), 20, 5);
            double[] predicted = Fit.leavingOneOut(samples);
            for (int i = 0; i < samples.size(); i++) {
                List<Fit.Sample> others = new ArrayList<>(samples);
                Fit.Sample left = others.remove(i);
                assertThat(predicted[i])
                        .as("seed %d", seed)
                        .isCloseTo(Fit.of(others).predict(left.terms()), within(1e-6));
            }
        }
    }

    @Test
    void aTermThatOnlyTheLeftOutRunHasGetsNoFactor() {
        List<Fit.Sample> samples = List.of(
                new Fit.Sample(new double[] {1, 0}, 2),
                new Fit.Sample(new double[] {3, 0}, 6),
                new Fit.Sample(new double[] {2, 0.7}, 9.1));

        assertThat(Fit.leavingOneOut(samples)[2]).isCloseTo(4, within(1e-6));
    }

    @Test
    void aRobustFitIsNotMovedByRunsThatEndedAtOnce() {
        List<Fit.Sample> samples = IntStream.rangeClosed(1, 40)
                .mapToObj(n -> new Fit.Sample(new double[] {1, n * n}, n % 13 == 0 ? 0.01 : 5 + 2 * n * n))
                .toList();

        assertThat(Fit.of(samples).predict(new double[] {1, 100})).isLessThan(1);
        assertThat(Fit.robust(samples).predict(new double[] {1, 100})).isCloseTo(205, withinPercentage(1));
    }
}
