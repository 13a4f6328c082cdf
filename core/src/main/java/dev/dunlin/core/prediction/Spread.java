package dev.dunlin.core.prediction;

import java.util.Arrays;

/** The run times that a task may have, each with its likelihood. */
public final class Spread {
    /** Far longer than any task, and short enough to add to a clock. No time is longer, whatever a predictor makes of its runs. */
    static final double LONGEST_MILLIS = 1e13;

    /** Points of the standard normal distribution, one in the middle of each ninth of it. */
    private static final double[] NINTHS = {-1.59, -0.97, -0.59, -0.28, 0, 0.28, 0.59, 0.97, 1.59};

    /** Ascending. */
    private final double[] millis;

    private final double[] weights;

    private Spread(double[] millis, double[] weights) {
        for (int i = 0; i < millis.length; i++) {
            millis[i] = millis[i] < LONGEST_MILLIS ? millis[i] : LONGEST_MILLIS;
        }
        this.millis = millis;
        this.weights = weights;
    }

    /** Takes over both arrays. It is quickest if the times nearly ascend. */
    static Spread of(double[] millis, double[] weights) {
        for (int next = 1; next < millis.length; next++) {
            double time = millis[next];
            double weight = weights[next];
            int at = next;
            for (; at > 0 && millis[at - 1] > time; at--) {
                millis[at] = millis[at - 1];
                weights[at] = weights[at - 1];
            }
            millis[at] = time;
            weights[at] = weight;
        }
        return new Spread(millis, weights);
    }

    public static Spread exactly(double millis) {
        return new Spread(new double[] {millis}, new double[] {1});
    }

    /** @param deviation the standard deviation of the time's natural logarithm */
    public static Spread around(double medianMillis, double deviation) {
        double[] millis = new double[NINTHS.length];
        double[] weights = new double[NINTHS.length];
        Arrays.setAll(millis, i -> medianMillis * Math.exp(NINTHS[i] * deviation));
        Arrays.fill(weights, 1);
        return new Spread(millis, weights);
    }

    public Spread times(double factor) {
        double[] scaled = new double[millis.length];
        Arrays.setAll(scaled, i -> millis[i] * factor);
        return new Spread(scaled, weights);
    }

    public double median() {
        return quantile(0.5);
    }

    public double quantile(double level) {
        return quantileAbove(level, Double.NEGATIVE_INFINITY);
    }

    /** For a task that has run for so long already. NaN if it has outlasted all of them. */
    public double quantileAbove(double level, double elapsedMillis) {
        int first = 0;
        while (first < millis.length && millis[first] <= elapsedMillis) {
            first++;
        }
        double wanted = 0;
        for (int i = first; i < millis.length; i++) {
            wanted += level * weights[i];
        }
        for (int i = first; i < millis.length; i++) {
            wanted -= weights[i];
            if (wanted <= 0 || i == millis.length - 1) {
                return millis[i];
            }
        }
        return Double.NaN;
    }

    public double longest() {
        return millis[millis.length - 1];
    }

    public double mean() {
        double sum = 0;
        double total = 0;
        for (int i = 0; i < millis.length; i++) {
            sum += weights[i] * millis[i];
            total += weights[i];
        }
        return sum / total;
    }

    /** The harmonic mean, with shorter times counted as the floor. A real chance of a quick end makes it small. */
    public double harmonicMean(double floorMillis) {
        double sum = 0;
        double total = 0;
        for (int i = 0; i < millis.length; i++) {
            sum += weights[i] / Math.max(floorMillis, millis[i]);
            total += weights[i];
        }
        return total / sum;
    }
}
