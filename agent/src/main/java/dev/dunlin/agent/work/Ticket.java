package dev.dunlin.agent.work;

import dev.dunlin.api.Cause;
import dev.dunlin.protocol.ToAgent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An attempt that the agent was given. Its runner and the agent's link share it without a lock. */
public final class Ticket {
    private final int task;
    private final int attempt;
    private final byte[] input;
    private final List<ToAgent.Node> nodes;
    private volatile long startedAtMillis;
    private volatile @Nullable Cause stop;
    private volatile boolean paused;
    private volatile boolean suspended;
    private volatile long timeLimitMillis = -1;
    boolean announced;

    Ticket(int task, int attempt, byte[] input, List<ToAgent.Node> nodes) {
        this.task = task;
        this.attempt = attempt;
        this.input = input;
        this.nodes = nodes;
    }

    public int task() {
        return task;
    }

    public int attempt() {
        return attempt;
    }

    public byte[] input() {
        return input;
    }

    /** By rank; none unless the task runs on several. */
    public List<ToAgent.Node> nodes() {
        return nodes;
    }

    public void markStarted(long atMillis) {
        startedAtMillis = atMillis;
    }

    /** 0 until it has started. */
    public long startedAtMillis() {
        return startedAtMillis;
    }

    /** Whether its user wants it suspended. A runner that cannot do that lets it run on. */
    public boolean paused() {
        return paused;
    }

    public void setPaused(boolean wanted) {
        paused = wanted;
    }

    /** Whether the agent wants it suspended, whatever kind of task it is. Where that cannot be done, it is handed back. */
    public boolean suspended() {
        return suspended;
    }

    public void setSuspended(boolean wanted) {
        suspended = wanted;
    }

    /** @param defined the limit that its runner knows of, which may have been changed since */
    public long timeLimitMillis(long defined) {
        long latest = timeLimitMillis;
        return latest < 0 ? defined : latest;
    }

    void setTimeLimit(long millis) {
        timeLimitMillis = millis;
    }

    /** Why it should stop, if it should. */
    public @Nullable Cause stop() {
        return stop;
    }

    /** The first reason counts. */
    public synchronized void requestStop(Cause cause) {
        if (stop == null) {
            stop = cause;
        }
    }
}
