package dev.dunlin.api;

/**
 * How a lender has kept the deadlines that it promised this pool. Recent ones count most, and trust is lost faster than
 * it is won.
 *
 * @param score above 0 and at most 1
 */
public record Reputation(double score, long kept, long broken) {
    public static final Reputation STRANGER = new Reputation(0.8, 0, 0);

    private static final double GAIN = 0.15;
    private static final double LOSS = 0.4;
    private static final double LEAST = 0.01;

    public Reputation after(boolean promiseKept) {
        return promiseKept
                ? new Reputation(score + (1 - score) * GAIN, kept + 1, broken)
                : new Reputation(Math.max(LEAST, score * (1 - LOSS)), kept, broken + 1);
    }
}
