package dev.dunlin.protocol.text;

import dev.dunlin.api.Projection;
import dev.dunlin.api.Units;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Projections and quotes as they are shown. */
public final class Outlooks {
    private Outlooks() {}

    /** By label, in order: those of Start, Finish and Deadline that apply. */
    public static Map<String, String> rows(Projection projection, long now) {
        Map<String, String> rows = new LinkedHashMap<>();
        if (projection.start() != null) {
            rows.put("Start", when(projection.start(), now));
        }
        if (projection.finish() != null) {
            rows.put("Finish", when(projection.finish(), now));
        } else if (projection.unknown() != null) {
            rows.put("Finish", "unknown. " + projection.unknown());
        }
        if (projection.deadlineMillis() != null) {
            rows.put(
                    "Deadline",
                    Words.time(projection.deadlineMillis()) + ", "
                            + String.valueOf(projection.promise()).replace('-', ' '));
        }
        return rows;
    }

    private static String when(Projection.Range range, long now) {
        return range.latestMillis() != null && range.latestMillis() - now < 1000
                ? "any moment"
                : Words.time(range.expectedMillis()) + ", in " + wait(range, now);
    }

    /** Such as {@code 5m (4m to 7m30s)}. */
    public static String wait(Projection.Range range, long now) {
        String earliest = wait(range.earliestMillis(), now);
        String latest = range.latestMillis() == null ? "unknown" : wait(range.latestMillis(), now);
        return wait(range.expectedMillis(), now)
                + (earliest.equals(latest) ? "" : " (" + earliest + " to " + latest + ")");
    }

    public static String wait(long atMillis, long now) {
        long seconds = Math.round((atMillis - now) / 1000.0);
        return seconds <= 0 ? "0s" : Units.formatMillis(seconds * 1000);
    }

    /** Null unless the deadline is at risk or missed. */
    public static @Nullable String warning(long job, Projection projection, long now) {
        Long deadline = projection.deadlineMillis();
        if (deadline == null
                || (projection.promise() != Projection.Promise.AT_RISK
                        && projection.promise() != Projection.Promise.MISSED)) {
            return null;
        }
        return "Job " + job + (projection.promise() == Projection.Promise.MISSED ? " has missed" : " may miss")
                + " its deadline, " + Words.time(deadline) + "."
                + (projection.finish() != null
                        ? " It should finish in " + wait(projection.finish(), now) + "."
                        : projection.unknown() != null ? " " + projection.unknown() : "");
    }
}
