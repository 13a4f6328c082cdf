package dev.dunlin.core.dispatch;

/** How quickly a job's tasks end, and so how many an agent should hold in advance. */
final class Pace {
    /** A backlog covers this much work: enough to hide a commit and a round trip, and little to take back. */
    private static final double HORIZON_MICROS = 150_000;

    private static final int MAX_BACKLOG = 8192;
    private static final int MAX_BACKLOG_BYTES = 8 << 20;

    /** A few quick tasks say little about the rest, so the backlog grows with the evidence. */
    private static final int BACKLOG_PER_SAMPLE = 16;

    private static final int SAMPLES_REMEMBERED = 64;

    private double meanMicros;
    private long samples;

    void add(long durationMicros) {
        samples++;
        meanMicros += (durationMicros - meanMicros) / Math.min(samples, SAMPLES_REMEMBERED);
    }

    boolean quick() {
        return meanMicros <= HORIZON_MICROS;
    }

    int backlog(int slots, int inputBytes) {
        if (!quick()) {
            return 0;
        }
        long covering = (long) (slots * HORIZON_MICROS / Math.max(meanMicros, 1));
        long bound = Math.min(MAX_BACKLOG, MAX_BACKLOG_BYTES / Math.max(inputBytes, 1));
        return (int) Math.min(Math.min(covering, samples * BACKLOG_PER_SAMPLE), bound);
    }
}
