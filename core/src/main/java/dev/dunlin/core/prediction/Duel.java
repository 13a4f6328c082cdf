package dev.dunlin.core.prediction;

/**
 * How a challenger has done against another predictor. A run counts, and makes older ones fade, only as far as the two
 * disagreed on it. So a long stretch of equal tasks on one machine does not erase who knew better about the others.
 */
final class Duel {
    private static final double FADING = 0.05;

    /** One run is evidence enough if the challenger's error was no more than this part of the other's. */
    private static final double STRIKING = 0.25;

    /** In accuracy, summed over runs. */
    private static final double LEAST_GAIN = 0.1;

    /** The gain must be this many times what chance would give. */
    private static final double CONFIDENCE = 1.2;

    private double gain;
    private double squaredGains;
    private boolean scored;
    private boolean striking;

    /** From 0 to 1. */
    static double accuracy(double predictedMillis, double millis) {
        return Math.min(predictedMillis, millis) / Math.max(predictedMillis, millis);
    }

    void score(double holderMillis, double challengerMillis, double millis) {
        double kept = 1 - FADING * (1 - accuracy(holderMillis, challengerMillis));
        double gained = accuracy(challengerMillis, millis) - accuracy(holderMillis, millis);
        gain = kept * gain + gained;
        squaredGains = kept * kept * squaredGains + gained * gained;
        striking = !scored && 1 - accuracy(challengerMillis, millis) <= STRIKING * (1 - accuracy(holderMillis, millis));
        scored = true;
    }

    boolean won() {
        return gain > LEAST_GAIN && (striking || gain * gain > CONFIDENCE * CONFIDENCE * squaredGains);
    }
}
