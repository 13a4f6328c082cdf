package dev.dunlin.agent.facts;

/** Rounds a reading that wavers. Each change costs the server a new match, so it follows only real moves. */
final class Gauge {
    private final double leastStep;
    private double shown = Double.NaN;

    Gauge(double leastStep) {
        this.leastStep = leastStep;
    }

    /** Within the least step or a sixteenth of the reading, whichever is more. */
    double show(double reading) {
        double step = Math.max(leastStep, Math.scalb(1.0, Math.getExponent(reading) - 4));
        if (Double.isNaN(shown) || Math.abs(reading - shown) >= step) {
            shown = Math.rint(reading / step) * step;
        }
        return shown;
    }
}
