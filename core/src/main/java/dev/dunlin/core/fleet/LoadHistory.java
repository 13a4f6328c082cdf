package dev.dunlin.core.fleet;

/**
 * An agent's past load, the more coarsely the longer ago. The load at a task's end would mislead: the longest tasks of a
 * batch end on an empty machine.
 */
final class LoadHistory {
    private static final int POINTS = 12;

    private final long[] atMillis = new long[POINTS];

    /** The load summed over time, up to each point. */
    private final double[] sums = new double[POINTS];

    private int size = 1;
    private double load;

    LoadHistory(long now) {
        atMillis[0] = now;
    }

    void change(double to, long now) {
        if (now > atMillis[size - 1]) {
            double sum = sumAt(now);
            if (size == POINTS) {
                thin(now);
            }
            atMillis[size] = now;
            sums[size++] = sum;
        }
        load = to;
    }

    /** Drops the point that leaves the smallest gap for its age. */
    private void thin(long now) {
        int dropped = 1;
        double least = Double.POSITIVE_INFINITY;
        for (int i = 1; i < size - 1; i++) {
            double gap = (double) (atMillis[i + 1] - atMillis[i - 1]) / (double) (now - atMillis[i - 1]);
            if (gap < least) {
                least = gap;
                dropped = i;
            }
        }
        size--;
        System.arraycopy(atMillis, dropped + 1, atMillis, dropped, size - dropped);
        System.arraycopy(sums, dropped + 1, sums, dropped, size - dropped);
    }

    private double sumAt(long millis) {
        int before = size - 1;
        while (before > 0 && atMillis[before] > millis) {
            before--;
        }
        double then = before == size - 1
                ? load
                : (sums[before + 1] - sums[before]) / (double) (atMillis[before + 1] - atMillis[before]);
        return sums[before] + then * (double) (millis - atMillis[before]);
    }

    double mean(long overMillis, long now) {
        return overMillis <= 0 ? load : Math.clamp((sumAt(now) - sumAt(now - overMillis)) / (double) overMillis, 0, 1);
    }
}
