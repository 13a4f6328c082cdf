package dev.dunlin.agent.run;

import dev.dunlin.agent.process.Child;
import dev.dunlin.api.Units;
import java.util.concurrent.TimeUnit;

/** Kills a command's whole tree once it has gone past its limit. It gets no grace, in which it could grow on. */
final class MemoryWatch {
    private static final long GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(40);

    private final Child child;
    private final long limitBytes;
    private long lookedAtNanos = System.nanoTime();
    private long peakBytes;

    MemoryWatch(Child child, long limitBytes) {
        this.child = child;
        this.limitBytes = limitBytes;
    }

    void tend() {
        if (limitBytes > 0 && System.nanoTime() - lookedAtNanos >= GAP_NANOS) {
            lookedAtNanos = System.nanoTime();
            if (look()) {
                child.signal(true);
            }
        }
    }

    /** Whether it has gone past the limit, now or before. */
    boolean look() {
        if (limitBytes > 0 && peakBytes == 0) {
            peakBytes = child.memoryExceededAtBytes();
        }
        return peakBytes > 0;
    }

    long peakBytes() {
        return peakBytes;
    }

    String describe() {
        return "It needed more than its memory limit of " + Units.formatBytes(limitBytes)
                + ", and was killed at a peak of " + Units.formatBytes(peakBytes) + ".";
    }
}
