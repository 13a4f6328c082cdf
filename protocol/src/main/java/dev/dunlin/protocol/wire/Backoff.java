package dev.dunlin.protocol.wire;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;

/** The pauses between tries at reaching the server during one outage. */
final class Backoff {
    private static final long LONGEST_MILLIS = 1000;
    private static final Duration HICCUP = Duration.ofSeconds(2);

    private long nextMillis = 20;
    private Duration waited = Duration.ZERO;
    private boolean told;

    Duration waited() {
        return waited;
    }

    /** True once, when the outage has become worth mentioning. */
    boolean outlastsHiccup() {
        boolean tell = !told && waited.compareTo(HICCUP) >= 0;
        told |= tell;
        return tell;
    }

    /** The length varies, so that agents that lost the server together do not return together. */
    void pause() {
        long millis = nextMillis / 2 + ThreadLocalRandom.current().nextLong(nextMillis / 2 + 1);
        nextMillis = Math.min(2 * nextMillis, LONGEST_MILLIS);
        sleep(millis);
    }

    /** For a server that has said how long to stay away. */
    void pauseAtLeast(Duration least) {
        sleep(least.toMillis() + ThreadLocalRandom.current().nextLong(least.toMillis() / 4 + 1));
    }

    private void sleep(long millis) {
        waited = waited.plusMillis(millis);
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("Interrupted while waiting for the server.");
        }
    }
}
