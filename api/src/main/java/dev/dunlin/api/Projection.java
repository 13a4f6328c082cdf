package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * When a job is expected to start and to finish, if no more work arrives.
 *
 * @param start null once it has begun, or if that is unknown
 * @param finish null once it has finished, or if that is unknown
 * @param unknown why the finish is unknown, if it is
 * @param promise null without a deadline
 */
public record Projection(
        @Nullable Range start,
        @Nullable Range finish,
        @Nullable String unknown,
        @Nullable Long deadlineMillis,
        @Nullable Promise promise) {
    public static final Projection NONE = new Projection(null, null, null, null, null);

    /**
     * Moments since the epoch. It aims to be wrong on each side one time in ten at most.
     *
     * @param latestMillis null if there is no telling how late it may get
     */
    public record Range(
            long earliestMillis,
            long expectedMillis,
            @Nullable Long latestMillis) {
        public Range shifted(long millis) {
            return new Range(
                    earliestMillis + millis,
                    expectedMillis + millis,
                    latestMillis == null ? null : latestMillis + millis);
        }
    }

    /** How a deadline stands. */
    public enum Promise {
        ON_TRACK,
        /** It may be missed, even though the job goes first. */
        AT_RISK,
        MET,
        MISSED,
        /** The job was cancelled, or retried after it had ended. */
        WITHDRAWN;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    public Projection withPromise(long deadline, Promise state) {
        return new Projection(start, finish, unknown, deadline, state);
    }
}
