package dev.dunlin.cli;

import dev.dunlin.api.Retention;
import dev.dunlin.api.Units;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Limits on history. Those that are not given stay as they are. */
final class RetentionOptions {
    private static final String NONE = "none";

    @Option(
            names = "--max-age",
            paramLabel = "TIME",
            description = "Purge jobs that finished longer ago than this, or 'none'.")
    @Nullable
    String maxAge;

    @Option(
            names = "--max-size",
            paramLabel = "SIZE",
            description = "Purge the oldest while finished jobs and files take more than this, or 'none'.")
    @Nullable
    String maxSize;

    @Option(
            names = "--client-wait",
            paramLabel = "TIME",
            description = "Whatever the limits, keep a job this long after it finished, was read, or its client left.")
    @Nullable
    Duration clientWait;

    Retention applyTo(Retention stored) {
        Retention changed = clientWait == null ? stored : stored.withClientWait(clientWait);
        if (maxAge != null) {
            changed = changed.withMaxAge(maxAge.equals(NONE) ? null : Units.parseDuration(maxAge));
        }
        if (maxSize != null) {
            changed = changed.withMaxBytes(maxSize.equals(NONE) ? null : Units.parseBytes(maxSize));
        }
        return changed;
    }

    static String describe(Retention retention) {
        Long age = retention.maxAgeMillis();
        Long bytes = retention.maxBytes();
        return "max age      " + (age == null ? NONE : Units.formatMillis(age))
                + "\nmax size     " + (bytes == null ? NONE : Units.formatBytes(bytes))
                + "\nclient wait  " + Units.formatMillis(retention.clientWaitMillis());
    }
}
