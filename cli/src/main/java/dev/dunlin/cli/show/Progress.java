package dev.dunlin.cli.show;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Counts;
import dev.dunlin.api.Projection;
import dev.dunlin.api.Units;
import dev.dunlin.protocol.text.Outlooks;
import dev.dunlin.protocol.text.Words;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The progress bar, with rate and time left. Without a terminal it shows nothing. */
public final class Progress implements AutoCloseable {
    private static final Duration REDRAW = Duration.ofMillis(125);
    private static final long WINDOW_MILLIS = 10_000;

    /** Slow tasks need a longer look back than the window gives. */
    private static final int WINDOW_TASKS = 20;

    /** Above this many tasks a second, the measured rate says more than their run times. */
    private static final int BRISK = 20;

    private static final int BAR_CHARS = 16;
    private static final int LINE_CHARS = 79;

    private record Sample(long atMillis, long ended) {}

    private final Deque<Sample> samples = new ArrayDeque<>();
    private @Nullable Counts counts;
    private Projection projection = Projection.NONE;
    private boolean closed;

    public Progress() {
        if (Terminal.interactive()) {
            Thread.ofPlatform().name("dunlin-progress").daemon().start(() -> {
                do {
                    LockSupport.parkNanos(REDRAW.toNanos());
                } while (draw());
            });
        }
    }

    public void update(@Nullable Counts latest) {
        if (latest != null) {
            update(latest, System.nanoTime() / 1_000_000);
        }
    }

    synchronized void update(Counts latest, long nowMillis) {
        counts = latest;
        // Time spent in the queue says nothing of the rate.
        if (samples.size() == 1 && samples.getFirst().ended() == latest.ended() && latest.running() == 0) {
            samples.clear();
        }
        if (samples.isEmpty() || samples.getLast().ended() != latest.ended()) {
            samples.add(new Sample(nowMillis, latest.ended()));
        }
        while (nowMillis - samples.getFirst().atMillis() > WINDOW_MILLIS
                && latest.ended() - samples.getFirst().ended() > WINDOW_TASKS
                && samples.size() > 2) {
            samples.removeFirst();
        }
    }

    public synchronized void expect(Projection latest) {
        projection = latest;
    }

    private synchronized boolean draw() {
        if (!closed && counts != null) {
            Terminal.showStatus(line(System.nanoTime() / 1_000_000));
        }
        return !closed;
    }

    static String bar(long done, long total) {
        int filled = Math.clamp(BAR_CHARS * done / Math.max(total, 1), 0, BAR_CHARS);
        return "█".repeat(filled) + "░".repeat(BAR_CHARS - filled);
    }

    synchronized String line(long nowMillis) {
        Counts now = requireNonNull(counts);

        List<String> parts = new ArrayList<>();
        parts.add(bar(now.ended(), now.total()) + " " + Words.count(now.ended()) + "/" + Words.count(now.total()));
        Sample first = samples.getFirst();
        long wallMillis = System.currentTimeMillis();
        String left = projection.finish() == null ? null : Outlooks.wait(projection.finish(), wallMillis);
        if (now.ended() > first.ended() && nowMillis > first.atMillis()) {
            double perSecond = (now.ended() - first.ended()) * 1000.0 / (nowMillis - first.atMillis());
            parts.add(
                    perSecond >= 1
                            ? Words.count(Math.round(perSecond)) + "/s"
                            : Units.formatNumber(perSecond * 60, 1) + "/min");
            if (left == null || perSecond > BRISK) {
                left = Units.formatMillis((long) Math.ceil((now.total() - now.ended()) / perSecond) * 1000);
            }
        }
        if (projection.start() != null && now.running() + now.ended() == 0) {
            parts.add("starts in " + Outlooks.wait(projection.start().expectedMillis(), wallMillis));
        }
        if (left != null) {
            parts.add(left + " left");
        }
        if (now.paused() > 0) {
            parts.add(Words.count(now.paused()) + " paused");
        }
        if (now.failed() > 0) {
            parts.add(Words.count(now.failed()) + " failed");
        }
        if (now.running() > 0 || parts.size() == 1) {
            parts.add(now.running() > 0 ? Words.count(now.running()) + " running" : "waiting");
        }
        return Words.shorten(String.join("  ", parts), LINE_CHARS);
    }

    @Override
    public synchronized void close() {
        closed = true;
        Terminal.clearStatus();
    }
}
