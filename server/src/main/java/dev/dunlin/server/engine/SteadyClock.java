package dev.dunlin.server.engine;

/** Follows the wall clock forwards but never backwards, so no duration or lease is ever measured wrongly short. */
final class SteadyClock {
    private long offsetMillis = Long.MIN_VALUE;

    long now() {
        long steady = System.nanoTime() / 1_000_000;
        offsetMillis = Math.max(offsetMillis, System.currentTimeMillis() - steady);
        return steady + offsetMillis;
    }
}
