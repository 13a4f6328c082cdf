package dev.dunlin.core.dispatch;

import dev.dunlin.core.fleet.Shares;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.queue.Line;
import dev.dunlin.core.queue.Lines;
import java.util.HashSet;
import java.util.Set;

/** Knows how many more slots each job could use, and keeps those that could use any in the lines. */
final class Waitlist {
    private final Lines lines;
    private final Shares shares;

    /** Jobs whose backlog lies with an agent that does not hand it back. */
    private final Set<Job> stalled = new HashSet<>();

    Waitlist(Lines lines, Shares shares) {
        this.lines = lines;
        this.shares = shares;
    }

    Lines lines() {
        return lines;
    }

    /** A backlog counts as waiting: if its tasks turn out slow, they should spread to free agents. */
    long tasks(Job job) {
        boolean gang = job.terms().gang();
        long running = gang ? job.heldCount() : shares.slots(job);
        long backlog = gang ? 0 : job.heldCount() - job.parkedCount() - running;
        long wanted = job.readyCount() + (backlog > 0 && stalled.contains(job) ? 0 : backlog);
        return job.terms().maxRunning() == 0
                ? wanted
                : Math.min(wanted, job.terms().maxRunning() - running);
    }

    /** At least 1, and never more than the line could use. */
    long roughSlots(Line line) {
        return Math.max(1, tasks(line.head()) + line.size() - 1);
    }

    void update(Job job, long now) {
        if (tasks(job) > 0) {
            lines.rerank(lines.add(job, now), now);
        } else {
            lines.remove(job, now);
        }
    }

    void stall(Job job) {
        stalled.add(job);
    }

    /** Something has happened to the job. */
    void reconsider(Job job, long now) {
        if (!stalled.isEmpty()) {
            stalled.remove(job);
        }
        update(job, now);
    }
}
