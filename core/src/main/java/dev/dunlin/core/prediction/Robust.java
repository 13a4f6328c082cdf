package dev.dunlin.core.prediction;

import java.util.Arrays;

/** Statistics that a few wild values do not spoil. Each needs at least one value. */
final class Robust {
    private Robust() {}

    static double quantile(double[] values, double level) {
        double[] sorted = values.clone();
        Arrays.sort(sorted);
        double position = level * (sorted.length - 1);
        int below = (int) position;
        int above = Math.min(below + 1, sorted.length - 1);
        return sorted[below] + (position - below) * (sorted[above] - sorted[below]);
    }

    static double median(double[] values) {
        return quantile(values, 0.5);
    }

    static double meanSize(double[] errors) {
        double sum = 0;
        for (double error : errors) {
            sum += Math.abs(error);
        }
        return sum / errors.length;
    }

    /** The standard deviation of normal errors of which as many, four in five, are as small. */
    static double deviation(double[] errors) {
        double[] sizes = new double[errors.length];
        Arrays.setAll(sizes, i -> Math.abs(errors[i]));
        return quantile(sizes, 0.8) / 1.28;
    }
}
