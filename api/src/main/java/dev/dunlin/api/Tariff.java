package dev.dunlin.api;

import static java.util.Objects.requireNonNull;

import java.math.RoundingMode;

/** A pool's {@link Prices} for the tasks of one job or step. A contract keeps the tariff with which it began. */
public record Tariff(Credits hour, Credits attempt) {
    public static final Tariff FREE = new Tariff(Credits.ZERO, Credits.ZERO);

    private static final long HOUR_MICROS = 3_600_000_000L;

    public Tariff {
        requireNonNull(hour);
        requireNonNull(attempt);
    }

    /** For so many attempts that took so long together. Only the total is rounded, and down. */
    public Credits charge(long attempts, long micros) {
        return attempt.times(attempts).plus(hour.times(micros, HOUR_MICROS, RoundingMode.FLOOR));
    }

    /** The most that one attempt of this length can add to a {@link #charge}. */
    public Credits most(long millis) {
        return attempt.plus(hour.times(millis, HOUR_MICROS / 1000, RoundingMode.CEILING));
    }
}
