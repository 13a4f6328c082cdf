package dev.dunlin.server.metrics;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.core.Decisions;
import dev.dunlin.core.job.JobDelta;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.engine.Round;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.Stream;

/** Counts what rounds have stored. It is all that metrics add to a round. */
final class Tally implements Engine.Listener {
    private final AtomicLong ended = new AtomicLong();
    private final AtomicLong micros = new AtomicLong();
    private final AtomicLongArray byCause = new AtomicLongArray(Cause.values().length);

    @Override
    public void committed(Round round, Decisions decisions) {
        for (JobDelta delta : decisions.jobs()) {
            if (!delta.attempts().isEmpty()) {
                count(delta.attempts());
            }
        }
    }

    private void count(List<Attempt> attempts) {
        ended.addAndGet(attempts.size());
        long sum = 0;
        for (Attempt attempt : attempts) {
            sum += attempt.durationMicros();
            if (attempt.cause() != null) {
                byCause.incrementAndGet(attempt.cause().ordinal());
            }
        }
        micros.addAndGet(sum);
    }

    @Override
    public void failed() {
        // What was counted is stored, and so still true.
    }

    long ended() {
        return ended.get();
    }

    long failures() {
        return Stream.of(Cause.values())
                .filter(cause -> cause != Cause.CANCELLED)
                .mapToLong(cause -> byCause.get(cause.ordinal()))
                .sum();
    }

    List<Metric> metrics() {
        return List.of(
                Metric.of("dunlin_attempts_total", "Attempts that have ended.", ended()),
                Metric.by(
                        "dunlin_unsuccessful_attempts_total",
                        "Attempts that have ended without success.",
                        "cause",
                        Stream.of(Cause.values()),
                        cause -> cause,
                        cause -> byCause.get(cause.ordinal())),
                Metric.of("dunlin_attempt_seconds_total", "The time that ended attempts took.", micros.get() / 1e6));
    }
}
