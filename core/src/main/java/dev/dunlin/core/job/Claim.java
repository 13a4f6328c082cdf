package dev.dunlin.core.job;

import java.util.Comparator;

/** What a promise entitles to: its job, and all that the job waits for. It is worked out anew after a restart. */
public final class Claim {
    /** In which promised work goes ahead: by deadline, but one that is lost must not drag the others along. */
    public static final Comparator<Claim> ORDER = Comparator.comparing(Claim::hopeless)
            .thenComparingLong(Claim::deadlineMillis)
            .thenComparingLong(Claim::job);

    /** Above any priority, however long it has aged. */
    private static final double TOP_LEVEL = 1e15;

    private final long job;
    private final long deadlineMillis;
    private boolean hopeless;
    private int position;
    private long liftAtMillis = Long.MAX_VALUE;

    public Claim(long job, long deadlineMillis) {
        this.job = job;
        this.deadlineMillis = deadlineMillis;
    }

    /** As users know it. */
    public long job() {
        return job;
    }

    public long deadlineMillis() {
        return deadlineMillis;
    }

    public boolean hopeless() {
        return hopeless;
    }

    public void setHopeless(boolean lost) {
        hopeless = lost;
    }

    /** In {@link #ORDER}, as of the last review. */
    public int position() {
        return position;
    }

    /** When its slack runs out. */
    public long liftAtMillis() {
        return liftAtMillis;
    }

    public void place(int inOrder, long liftAt) {
        position = inOrder;
        liftAtMillis = liftAt;
    }

    public boolean lifted(long now) {
        return now >= liftAtMillis;
    }

    /** The level of its work once it is lifted, in place of the one that the policy gives. */
    public double level() {
        return TOP_LEVEL - position;
    }
}
