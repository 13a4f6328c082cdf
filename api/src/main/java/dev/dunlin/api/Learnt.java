package dev.dunlin.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one user's tasks of one kind.
 *
 * @param kind what they run, such as {@code python train.py}
 * @param runs how many tasks it was learnt from
 * @param medianMillis of the runs that are kept; null if there are none
 * @param parameters the names of the numbers that those runs had, the latest first
 */
public record Learnt(
        String user,
        String kind,
        long runs,
        @Nullable Long lastRunAtMillis,
        @Nullable Long medianMillis,
        List<String> parameters,
        List<Score> scores) {}
