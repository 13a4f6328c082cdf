package dev.dunlin.core.prediction;

/**
 * How a challenger has done against another predictor. A run counts, and makes older ones fade, only as far as the two
 * disagreed on it. So a long stretch of equal tasks on one machine does not erase who knew better about the others.
 */
final class Duel {
    private static final double FADING = 0.05;

    /** So large a gain on the very first run is evidence enough. */
    private static final double STRIKING_GAIN = 0.4;

    /** In accuracy, summed over runs. */
    private static final double LEAST_GAIN = 0.1;

    /** The gain must be this many times what chance would give. */
    private static final double CONFIDENCE = 1.2;

    private double gain;
    private double squaredGains;
    private int runs;

    /** From 0 to 1. */
    static double accuracy(double predictedMillis, double millis) {
        return Math.min(predictedMillis, millis) / Math.max(predictedMillis, millis);
    }

    void score(double holderMillis, double challengerMillis, double millis) {
        double kept = 1 - FADING * (1 - accuracy(holderMillis, challengerMillis));
        double gained = accuracy(challengerMillis, millis) - accuracy(holderMillis, millis);
        gain = kept * gain + gained;
        squaredGains = kept * kept * squaredGains + gained * gained;
        runs = Math.min(2, runs + 1);
    }

    boolean won() {
        return runs < 2
                ? gain > STRIKING_GAIN
                : gain > LEAST_GAIN && gain * gain > CONFIDENCE * CONFIDENCE * squaredGains;
    }
}
