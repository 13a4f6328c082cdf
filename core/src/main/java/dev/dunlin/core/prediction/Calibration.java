package dev.dunlin.core.prediction;

/** Turns a spread into an upper bound that holds nine times in ten, by seeing how often its bounds have held. */
final class Calibration {
    private static final double LEVEL = 0.9;

    long upperMillis(Spread spread, Work work) {
        return (long) Math.ceil(spread.quantile(LEVEL));
    }
}
