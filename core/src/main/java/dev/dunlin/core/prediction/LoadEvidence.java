package dev.dunlin.core.prediction;

/** Watches, for a few sums a run, whether equal tasks take longer on a fuller machine. */
final class LoadEvidence {
    private static final double FADING = 0.005;
    private static final int LEAST_PAIRS = 12;

    /** In standard errors. It is asked after each run of each kind, so chance must almost never reach it. */
    private static final double CONFIDENCE = 6;

    private static final double LEAST_LOAD_CHANGE = 0.05;

    /** From an idle machine to a full one, in the time's natural logarithm. */
    private static final double LEAST_SLOPE = 0.15;

    private double pairs;
    private double loads;
    private double products;
    private double times;

    /** Both ran on the same machine, one after the other. */
    boolean convincesAfter(Run before, Run run) {
        double load = run.host().load() - before.host().load();
        if (Math.abs(load) < LEAST_LOAD_CHANGE || !run.work().equals(before.work())) {
            return false;
        }
        double time = Math.log(run.millis() / before.millis());
        pairs += 1 - FADING * pairs;
        loads += load * load - FADING * loads;
        products += load * time - FADING * products;
        times += time * time - FADING * times;
        double explained = products * products / loads;
        return pairs >= LEAST_PAIRS
                && products / loads >= LEAST_SLOPE
                && explained * pairs > CONFIDENCE * CONFIDENCE * (times - explained);
    }
}
