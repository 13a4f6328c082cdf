package dev.dunlin.server.metrics;

import dev.dunlin.api.Activity;
import dev.dunlin.api.Limits;
import dev.dunlin.core.Census;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest samples of the pool's activity. */
final class Timeline {
    private final Deque<Activity.Sample> samples = new ArrayDeque<>();
    private long lastMillis;
    private long lastEnded;
    private long lastFailed;

    Timeline(long now) {
        lastMillis = now;
    }

    /** Takes the counters as they stand, and turns them into rates. */
    synchronized void add(long now, long ended, long failed, Census census) {
        if (now <= lastMillis) {
            return;
        }
        double seconds = (now - lastMillis) / 1e3;
        if (samples.size() == Limits.ACTIVITY_SAMPLES) {
            samples.removeFirst();
        }
        samples.add(new Activity.Sample(
                now,
                (ended - lastEnded) / seconds,
                (failed - lastFailed) / seconds,
                census.tasks().waiting(),
                census.tasks().running(),
                census.agents(),
                census.offered().cpus(),
                census.used().cpus()));
        lastMillis = now;
        lastEnded = ended;
        lastFailed = failed;
    }

    synchronized List<Activity.Sample> after(long millis) {
        return samples.stream().filter(sample -> sample.atMillis() > millis).toList();
    }
}
