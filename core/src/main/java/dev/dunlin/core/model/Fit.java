package dev.dunlin.core.model;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** A factor for each of a model's terms. None is negative, and together they make the relative errors least. */
public final class Fit {
    private static final int REWEIGHINGS = 4;

    /** @param time above 0, in the unit in which predictions are wanted */
    public record Sample(double[] terms, double time) {
        private double relativeWeight() {
            return 1 / (time * time);
        }
    }

    private final double[] factors;

    private Fit(NonNegative equations) {
        factors = equations.solve();
    }

    /** @param samples at least one */
    public static Fit of(List<Sample> samples) {
        return new Fit(equations(samples, Sample::relativeWeight));
    }

    /**
     * For runs that nobody has sifted. One that ended at once has a relative error that outweighs all others, so runs
     * fade that took under half of what the rest suggest.
     */
    public static Fit robust(List<Sample> samples) {
        Fit fit = new Fit(equations(samples, _ -> 1));
        for (int i = 0; i < REWEIGHINGS; i++) {
            Fit before = fit;
            fit = new Fit(equations(
                    samples,
                    sample -> sample.relativeWeight()
                            / Math.pow(Math.max(1, before.predict(sample.terms()) / sample.time() / 2), 4)));
        }
        return fit;
    }

    /** For each sample, what a fit to all the others predicts. */
    public static double[] leavingOneOut(List<Sample> samples) {
        NonNegative all = equations(samples, Sample::relativeWeight);
        return samples.stream()
                .mapToDouble(sample -> {
                    NonNegative others = all.copy();
                    others.add(sample.terms(), sample.time(), -sample.relativeWeight());
                    return new Fit(others).predict(sample.terms());
                })
                .toArray();
    }

    private static NonNegative equations(List<Sample> samples, ToDoubleFunction<Sample> weight) {
        NonNegative equations = new NonNegative(samples.getFirst().terms().length);
        samples.forEach(sample -> equations.add(sample.terms(), sample.time(), weight.applyAsDouble(sample)));
        return equations;
    }

    public double factor(int term) {
        return factors[term];
    }

    public long factorsInUse() {
        return Arrays.stream(factors).filter(factor -> factor > 0).count();
    }

    public double predict(double[] terms) {
        return dot(factors, terms);
    }

    static double dot(double[] shorter, double[] other) {
        double sum = 0;
        for (int i = 0; i < shorter.length; i++) {
            sum += shorter[i] * other[i];
        }
        return sum;
    }
}
