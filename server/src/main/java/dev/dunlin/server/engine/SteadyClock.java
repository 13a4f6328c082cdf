package dev.dunlin.server.engine;

import java.util.function.LongSupplier;

/** Follows the wall clock forwards but never backwards, so no duration is ever negative. */
public final class SteadyClock {
    private final LongSupplier monotonicNanos;
    private final LongSupplier wallMillis;
    private long offsetMillis = Long.MIN_VALUE;

    public SteadyClock(LongSupplier monotonicNanos, LongSupplier wallMillis) {
        this.monotonicNanos = monotonicNanos;
        this.wallMillis = wallMillis;
    }

    public static SteadyClock system() {
        return new SteadyClock(System::nanoTime, System::currentTimeMillis);
    }

    long now() {
        long steady = monotonicNanos.getAsLong() / 1_000_000;
        offsetMillis = Math.max(offsetMillis, wallMillis.getAsLong() - steady);
        return steady + offsetMillis;
    }

    /** As of the last reading. It grows by each step forwards, which is not time that has passed. */
    long offsetMillis() {
        return offsetMillis;
    }
}
