package dev.dunlin.core.queue;

/** The gathering of room for a job that has waited too long. */
public final class Drain {
    final long job;
    private final long sinceMillis;
    private long dueAtMillis;

    Drain(long job, long sinceMillis) {
        this.job = job;
        this.sinceMillis = sinceMillis;
    }

    public long sinceMillis() {
        return sinceMillis;
    }

    /** The earliest of the forecasts that have not yet passed, so that one task let in is no licence for the next. */
    public long due(long forecastMillis, long now) {
        dueAtMillis = dueAtMillis > now ? Math.min(dueAtMillis, forecastMillis) : forecastMillis;
        return dueAtMillis;
    }
}
