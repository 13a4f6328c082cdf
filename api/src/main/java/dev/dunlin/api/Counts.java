package dev.dunlin.api;

/** How many of a job's tasks are in each state. */
public record Counts(
        long waiting,
        long running,
        long succeeded,
        long failed,
        long cancelled,
        long skipped,
        long expired,
        long paused) {

    public static final Counts NONE = new Counts(0, 0, 0, 0, 0, 0, 0);

    /** With none paused. */
    public Counts(long waiting, long running, long succeeded, long failed, long cancelled, long skipped, long expired) {
        this(waiting, running, succeeded, failed, cancelled, skipped, expired, 0);
    }

    /** Adds {@code other} this many times; a negative count subtracts. */
    public Counts plus(Counts other, int times) {
        return new Counts(
                waiting + times * other.waiting,
                running + times * other.running,
                succeeded + times * other.succeeded,
                failed + times * other.failed,
                cancelled + times * other.cancelled,
                skipped + times * other.skipped,
                expired + times * other.expired,
                paused + times * other.paused);
    }

    public long total() {
        return waiting + running + paused + ended();
    }

    public long ended() {
        return succeeded + failed + cancelled + skipped + expired;
    }

    public boolean finished() {
        return waiting + running + paused == 0;
    }

    public long of(TaskState state) {
        return switch (state) {
            case WAITING -> waiting;
            case RUNNING -> running;
            case PAUSED -> paused;
            case SUCCEEDED -> succeeded;
            case FAILED -> failed;
            case CANCELLED -> cancelled;
            case SKIPPED -> skipped;
            case EXPIRED -> expired;
        };
    }

    public JobState state() {
        if (paused > 0 && waiting + running == 0) {
            return JobState.PAUSED;
        }
        if (!finished()) {
            return waiting + paused == total() ? JobState.WAITING : JobState.RUNNING;
        }
        // A skip without any failure in the job is a step that was not needed, unless another job's failure skipped
        // all.
        if (failed + cancelled + expired == 0 && (succeeded > 0 || skipped == 0)) {
            return JobState.SUCCEEDED;
        }
        return cancelled > 0 ? JobState.CANCELLED : JobState.FAILED;
    }
}
