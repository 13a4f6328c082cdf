package dev.dunlin.core.projection;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.protocol.Hours;
import dev.dunlin.protocol.Resources;
import java.util.ArrayList;
import java.util.List;

/** One agent; in a large pool, all that have the same size and hours and can run the same tasks. */
final class Site {
    /** Hours repeat weekly, so a stretch that does not come within this time never will. */
    private static final long SEARCH_MILLIS = 8 * 86_400_000L;

    final int index;
    final List<Agent> agents = new ArrayList<>(1);
    private final long now;
    private final Hours hours;
    private Hours.Interval latest = new Hours.Interval(0, 0);

    Site(int index, Agent first, long now) {
        this.index = index;
        this.now = now;
        hours = first.profile().hours();
    }

    Agent first() {
        return agents.getFirst();
    }

    Resources free() {
        Resources free = Resources.NONE;
        for (Agent agent : agents) {
            free = free.plus(agent.free(), 1);
        }
        return free;
    }

    /** How many such tasks it could hold. Spare room on several agents does not add up to one more. */
    long room(Resources needs) {
        return (long) first().profile().resources().roomFor(needs) * agents.size();
    }

    /** For how long it stays open; 0 if it is closed. Times count from the survey. */
    double openFor(double at) {
        if (hours.always()) {
            return RunTime.NEVER;
        }
        long millis = now + (long) at;
        if (millis < latest.startMillis() || millis >= latest.endMillis()) {
            latest = hours.intervals(millis).findFirst().orElse(new Hours.Interval(Hours.NEVER, Hours.NEVER));
        }
        return millis < latest.startMillis() ? 0 : (double) (latest.endMillis() - millis);
    }

    /** When it next opens for so long. */
    double opensFor(double length, double after) {
        long millis = now + (long) after;
        return hours.intervals(millis)
                .takeWhile(open -> open.startMillis() - millis < SEARCH_MILLIS)
                .filter(open -> open.startMillis() > millis && open.millis() >= length)
                .map(open -> (double) (open.startMillis() - now))
                .findFirst()
                .orElse(RunTime.NEVER);
    }
}
