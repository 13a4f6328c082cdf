package dev.dunlin.core.supply;

import dev.dunlin.api.Allocation;
import dev.dunlin.api.ProviderStatus;
import dev.dunlin.api.Units;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Fleet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Moves one provider's allocations on, as {@link Allocation.State} lists the moves. */
final class Review {
    private static final long FIRST_PAUSE_MILLIS = 2000;
    private static final long LONGEST_PAUSE_MILLIS = 15 * 60_000;

    /** What is not stored. After a recovery each clock starts anew, which errs on the side of keeping machines. */
    static final class Memory {
        private record Use(long turn, long atMillis) {}

        private final Map<String, Use> uses = new HashMap<>();
        private long wantedSinceMillis = Long.MAX_VALUE;

        /** For how long work has been waiting without a break; negative if none does. */
        long waited(boolean wanted, long now) {
            wantedSinceMillis = wanted ? Math.min(wantedSinceMillis, now) : Long.MAX_VALUE;
            return now - wantedSinceMillis;
        }

        /** A turn that has moved on shows tasks that came and went between two looks. */
        private long idleMillis(String allocation, boolean inUse, long turn, long now) {
            Use use = uses.get(allocation);
            if (use == null || inUse || use.turn() != turn) {
                use = new Use(turn, now);
                uses.put(allocation, use);
            }
            return now - use.atMillis();
        }
    }

    private final Fleet fleet;
    private final Shortage shortage;
    private final Memory memory;
    private final long now;
    private Supply supply;

    Review(Supply supply, Fleet fleet, Shortage shortage, Memory memory, long now) {
        this.supply = supply;
        this.fleet = fleet;
        this.shortage = shortage;
        this.memory = memory;
        this.now = now;
    }

    Supply after(Map<String, Report> reports) {
        List<Allocation> next = new ArrayList<>();
        for (Allocation allocation : supply.allocations()) {
            Agent agent = fleet.find(allocation.name());
            next.add(
                    switch (allocation.state()) {
                        case QUEUED, STARTING ->
                            agent == null
                                    ? await(allocation, reports.get(allocation.name()))
                                    : welcome(allocation, agent);
                        case RUNNING -> keep(allocation, agent);
                        case RELEASING -> allocation;
                    });
            if (!next.getLast().coming() && next.getLast().state() != Allocation.State.RUNNING) {
                memory.uses.remove(allocation.name());
            }
        }
        return supply.with(next);
    }

    private Allocation await(Allocation before, @Nullable Report report) {
        Allocation allocation = report == null
                ? before
                : switch (report.phase()) {
                    case QUEUED -> before.in(Allocation.State.QUEUED, now, report.note());
                    case STARTING -> before.in(Allocation.State.STARTING, now, report.note());
                    case UNKNOWN -> before.in(before.state(), now, report.note());
                    case ENDED -> fail(before, report.note());
                };
        long timeoutMillis = supply.spec().startTimeoutMillis();
        if (allocation.state() == Allocation.State.STARTING && now - allocation.sinceMillis() > timeoutMillis) {
            return fail(allocation, "Its agent did not join within " + Units.formatMillis(timeoutMillis) + ".");
        }
        // One that is starting is left to finish, or its stop could overtake its start and leave a machine behind.
        return allocation.state() == Allocation.State.QUEUED && idle(allocation, shortage.needs(allocation.name()), 0)
                ? release(allocation, "No work waits for it any more.")
                : allocation;
    }

    private Allocation welcome(Allocation allocation, Agent agent) {
        if (agent.connected()) {
            supply = supply.with(Source.learn(agent));
        }
        memory.uses.remove(allocation.name());
        return keep(allocation.in(Allocation.State.RUNNING, now, null), agent);
    }

    private Allocation keep(Allocation before, @Nullable Agent agent) {
        Allocation allocation = before;
        if (agent != null && agent.turn() != 0 && !before.used()) {
            allocation = before.afterUse();
            ProviderStatus.Failure failure = supply.failure();
            if (failure != null && before.sinceMillis() > failure.atMillis()) {
                supply = supply.withFailure(null);
            }
        }
        // Without a pause, a provider would start such machines for ever.
        boolean useless = !allocation.used() && shortage.wants(supply.name());
        if (agent == null || !agent.member()) {
            return useless
                    ? fail(allocation, "Its agent ended before it was given a task.")
                    : release(allocation, "Its agent has ended.");
        }
        if (supply.mode() == Supply.Mode.REMOVED) {
            return release(allocation, "Its provider is being removed.");
        }
        if (!idle(allocation, !agent.shares().isEmpty() || shortage.needs(agent.name()), agent.turn())) {
            return allocation;
        }
        return useless
                ? fail(allocation, "Its agent could run none of the work that waits.")
                : release(allocation, "It was idle.");
    }

    private boolean idle(Allocation allocation, boolean inUse, long turn) {
        long idleMillis = memory.idleMillis(allocation.name(), inUse, turn, now);
        return !inUse
                && (supply.mode() != Supply.Mode.ON
                        || idleMillis >= supply.spec().idleMillis());
    }

    private Allocation release(Allocation allocation, String why) {
        return allocation.in(Allocation.State.RELEASING, now, why);
    }

    /** Those that fail during one pause count once, or a batch of starts would jump to the longest. */
    private Allocation fail(Allocation allocation, String why) {
        ProviderStatus.Failure last = supply.failure();
        if (last == null || now >= last.retryAtMillis()) {
            int count = last == null ? 1 : last.count() + 1;
            supply = supply.withFailure(
                    new ProviderStatus.Failure(count, now, now + pauseMillis(count), allocation.name(), why, null));
        }
        return release(allocation, why);
    }

    static long pauseMillis(int failures) {
        return Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(failures - 1, 20));
    }
}
