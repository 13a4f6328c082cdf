package dev.dunlin.api;

/** How many of a job's tasks are in each state. */
public record Counts(
        long waiting, long running, long succeeded, long failed, long cancelled, long skipped, long expired) {

    public long total() {
        return waiting + running + ended();
    }

    public long ended() {
        return succeeded + failed + cancelled + skipped + expired;
    }

    public boolean finished() {
        return waiting + running == 0;
    }

    public long of(TaskState state) {
        return switch (state) {
            case WAITING -> waiting;
            case RUNNING -> running;
            case SUCCEEDED -> succeeded;
            case FAILED -> failed;
            case CANCELLED -> cancelled;
            case SKIPPED -> skipped;
            case EXPIRED -> expired;
        };
    }

    public JobState state() {
        if (!finished()) {
            return waiting == total() ? JobState.WAITING : JobState.RUNNING;
        }
        if (succeeded == total()) {
            return JobState.SUCCEEDED;
        }
        return cancelled > 0 ? JobState.CANCELLED : JobState.FAILED;
    }
}
