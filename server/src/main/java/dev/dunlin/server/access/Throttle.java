package dev.dunlin.server.access;

import dev.dunlin.protocol.wire.Secrets;
import java.time.Duration;
import java.util.HexFormat;

/**
 * Allows each key a burst of failures, and then one for each pause. Keys share a fixed number of slots, so memory is
 * bounded, and a flood of other keys cannot make it forget one.
 */
final class Throttle {
    private static final int SLOTS = 1 << 14;

    private final int burst;
    private final long pauseMillis;
    private final String salt;

    /** For each slot, when its failures will have been forgiven. */
    private final long[] clearAtMillis = new long[SLOTS];

    /** @param salt keeps callers from choosing a key that shares another's slot */
    Throttle(int burst, Duration pause, String salt) {
        this.burst = burst;
        this.salt = salt;
        pauseMillis = pause.toMillis();
    }

    /** Counts a failure ahead of the try, so that tries at the same time count too. Returns how long to wait instead; 0 to go on. */
    synchronized long charge(String key, long now) {
        int slot = slot(key);
        long clearAt = Math.max(clearAtMillis[slot], now) + pauseMillis;
        long waitMillis = Math.max(0, clearAt - now - burst * pauseMillis);
        if (waitMillis == 0) {
            clearAtMillis[slot] = clearAt;
        }
        return waitMillis;
    }

    /** The try did not fail after all. */
    synchronized void refund(String key) {
        clearAtMillis[slot(key)] -= pauseMillis;
    }

    private int slot(String key) {
        return HexFormat.fromHexDigits(Secrets.hash(salt + key), 0, 4) % SLOTS;
    }
}
