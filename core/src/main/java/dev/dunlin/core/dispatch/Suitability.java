package dev.dunlin.core.dispatch;

import dev.dunlin.api.policy.Foresight;
import dev.dunlin.api.policy.Timing;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Fleet;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.prediction.MachineTimes;
import dev.dunlin.core.prediction.RunTimes;
import dev.dunlin.core.queue.Line;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one round knows of run times on each agent, as far as the policy wants to. */
final class Suitability {
    /** For quicker tasks, comparing agents would cost more than it saves. */
    private static final long LEAST_MILLIS = 1000;

    private final Foresight foresight;
    private final boolean flexible;
    private final MachineTimes times;
    private final Lookahead lookahead;
    private final Set<Line> waiting = new HashSet<>();
    private final long now;

    Suitability(Foresight wanted, Fleet fleet, Waitlist waitlist, Reservations reservations, long now) {
        boolean blind = wanted == Foresight.DIFFERENCES && waitlist.lines().timing() != Timing.PREDICTIONS;
        foresight = blind || fleet.all().size() < 2 ? Foresight.NONE : wanted;
        flexible = waitlist.lines().order().flexible();
        times = waitlist.lines().machineTimes();
        this.now = now;
        lookahead = new Lookahead(fleet, waitlist, reservations, times, now);
    }

    /** Null if agents need not be told apart for this job. */
    @Nullable
    RunTimes times(Line line, Job job) {
        return switch (foresight) {
            case NONE -> null;
            case DIFFERENCES ->
                line.prediction().medianMillis() < LEAST_MILLIS ? null : times.differing(job, line.shape(), now);
            case TIMES, WAITING -> guess(job, line.shape());
        };
    }

    RunTimes guess(Job job, Shape shape) {
        return times.of(job, shape, now);
    }

    boolean trades() {
        return foresight != Foresight.NONE && flexible;
    }

    /** Whether the line should leave this agent, the best that has room, and wait for a faster one. */
    boolean declines(Line line, Agent agent) {
        if (foresight == Foresight.WAITING && line.claim() == null && !waits(line) && lookahead.pays(line, agent)) {
            waiting.add(line);
        }
        return waits(line);
    }

    boolean waits(Line line) {
        return !waiting.isEmpty() && waiting.contains(line);
    }
}
