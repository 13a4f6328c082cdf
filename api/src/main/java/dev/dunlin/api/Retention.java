package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When finished jobs, and files that no job uses, are purged.
 *
 * @param maxAgeMillis since a job finished or a jar was uploaded; null for no limit
 * @param maxBytes of all finished jobs and files together, beyond which the oldest go; null for no limit
 * @param clientWaitMillis how long a job is kept, whatever the limits, for a client that may come back for it
 */
public record Retention(
        @Nullable Long maxAgeMillis, @Nullable Long maxBytes, long clientWaitMillis) {
    public static final Retention DEFAULT = new Retention(
            Duration.ofDays(30).toMillis(), 10L << 30, Duration.ofHours(1).toMillis());

    public Retention {
        if ((maxAgeMillis != null && maxAgeMillis < 0) || (maxBytes != null && maxBytes < 0) || clientWaitMillis < 0) {
            throw badInput("The limits of retention cannot be negative.");
        }
    }

    public Retention withMaxAge(@Nullable Duration age) {
        return new Retention(age == null ? null : age.toMillis(), maxBytes, clientWaitMillis);
    }

    public Retention withMaxBytes(@Nullable Long bytes) {
        return new Retention(maxAgeMillis, bytes, clientWaitMillis);
    }

    public Retention withClientWait(Duration wait) {
        return new Retention(maxAgeMillis, maxBytes, wait.toMillis());
    }
}
