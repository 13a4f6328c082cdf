package dev.dunlin.core.dispatch;

import static java.util.Objects.requireNonNull;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Fleet;
import dev.dunlin.core.fleet.Share;
import dev.dunlin.core.matching.Match;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.prediction.MachineTimes;
import dev.dunlin.core.prediction.RunTimes;
import dev.dunlin.core.queue.Line;
import dev.dunlin.protocol.Resources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Finds out whether busy agents would finish all of a line's tasks before a free but slower one had finished one. A line
 * that waits for them books their room for this round, so that later lines do not count on it too.
 */
final class Lookahead {
    /** Waiting must promise to end within this part of the time, because predictions err. */
    private static final double MARGIN = 0.95;

    private static final int LINES_COUNTED = 64;

    /** No more tasks of a line are planned ahead. */
    private static final int MOST_TASKS = 20_000;

    private record Release(double inMillis, Resources amount) {}

    /** One agent's future. Times count from now. */
    private static final class Timeline {
        final Queue<Release> releases = new PriorityQueue<>(Comparator.comparingDouble(Release::inMillis));
        Resources room;
        double atMillis;

        Timeline(Resources room) {
            this.room = room;
        }

        Timeline copy() {
            Timeline copy = new Timeline(room);
            copy.releases.addAll(releases);
            copy.atMillis = atMillis;
            return copy;
        }

        /** Moves on to when there is room for these needs. */
        double await(Resources needs) {
            while (!room.fits(needs) && !releases.isEmpty()) {
                Release next = releases.remove();
                room = room.plus(next.amount(), 1);
                atMillis = next.inMillis();
            }
            return room.fits(needs) ? atMillis : Double.POSITIVE_INFINITY;
        }

        void start(Resources needs, double millis) {
            room = room.plus(needs, -1);
            releases.add(new Release(atMillis + millis, needs));
        }
    }

    private record Option(Agent agent, Timeline timeline, double runMillis, double endMillis) {}

    /** No more than so many tasks could end within that time. */
    private record Shortfall(long tasks, double withinMillis) {}

    private final Fleet fleet;
    private final Waitlist waitlist;
    private final Reservations reservations;
    private final MachineTimes times;
    private final long now;
    private final Map<Agent, Timeline> booked = new HashMap<>();
    private final Map<Line, Shortfall> shortfalls = new HashMap<>();
    private final Map<Double, Double> drainMillis = new HashMap<>();

    Lookahead(Fleet fleet, Waitlist waitlist, Reservations reservations, MachineTimes times, long now) {
        this.fleet = fleet;
        this.waitlist = waitlist;
        this.reservations = reservations;
        this.times = times;
        this.now = now;
    }

    boolean pays(Line line, Agent offered) {
        Shape shape = line.shape();
        RunTimes own = times.of(line.head(), shape, now);
        double limit = MARGIN * own.millisIfStarted(offered) * own.fear(offered);
        // A line that has waited as long as the task would have taken has been misled.
        if (!own.differ()
                || limit <= own.leastMillis()
                || shape.starvedMillis(line.head().queuedAtMillis(), now) > limit
                || (waitlist.lines().order().flexible()
                        && limit <= drainMillis.computeIfAbsent(line.rank().band(), this::drainMillis))) {
            return false;
        }
        long tasks = waitlist.roughSlots(line);
        Shortfall known = shortfalls.get(line);
        if (tasks > MOST_TASKS || (known != null && tasks > known.tasks() && MARGIN * limit <= known.withinMillis())) {
            return false;
        }
        List<Option> options = options(line, own, offered, limit);
        Queue<Option> soonest = new PriorityQueue<>(Comparator.comparingDouble(Option::endMillis));
        soonest.addAll(options);
        for (long placed = 0; placed < tasks; placed++) {
            Option next = soonest.poll();
            if (next == null || next.endMillis() > limit) {
                shortfalls.put(line, new Shortfall(placed, limit));
                return false;
            }
            next.timeline().start(shape.needs(), next.runMillis());
            soonest.add(option(next.agent(), next.timeline(), shape, next.runMillis()));
        }
        options.forEach(option -> booked.put(option.agent(), option.timeline()));
        return true;
    }

    /** How long the pool needs, at the least, for what waits in this band or above. A task that ends within that delays nothing. */
    private double drainMillis(double band) {
        double cpuMillis = waitlist.lines()
                .downTo(band)
                .limit(LINES_COUNTED)
                .mapToDouble(line -> (double) waitlist.roughSlots(line)
                        * line.shape().needs().cpus()
                        * times.of(line.head(), line.shape(), now).leastMillis())
                .sum();
        return cpuMillis / times.poolCpus();
    }

    private List<Option> options(Line line, RunTimes own, Agent offered, double limit) {
        Shape shape = line.shape();
        double liking = requireNonNull(shape.match(offered.agentClass())).taskPreference();
        List<Option> options = new ArrayList<>();
        for (Agent agent : fleet.all()) {
            if (agent.serves(shape, line.expectedMillis(), now)
                    && !agent.free().fits(shape.needs())
                    && own.millisIfFull(agent) * own.fear(agent) < limit
                    && Match.compare(
                                    requireNonNull(shape.match(agent.agentClass()))
                                            .taskPreference(),
                                    liking)
                            >= 0
                    && !keptFrom(line, agent)) {
                Timeline timeline =
                        booked.containsKey(agent) ? booked.get(agent).copy() : timeline(agent);
                options.add(option(agent, timeline, shape, own.millisIfFull(agent) * own.fear(agent)));
            }
        }
        return options;
    }

    private boolean keptFrom(Line line, Agent agent) {
        Line holder = reservations.holder(agent);
        return holder != null && holder.size() > 0 && holder.rank().compareTo(line.rank()) < 0;
    }

    private static Option option(Agent agent, Timeline timeline, Shape shape, double runMillis) {
        return new Option(agent, timeline, runMillis, timeline.await(shape.needs()) + runMillis);
    }

    /** A task that is overdue is expected to run for as long again as it is. One without a prediction never ends. */
    private Timeline timeline(Agent agent) {
        Timeline timeline = new Timeline(agent.free());
        for (Share share : agent.shares()) {
            double millis = times.of(share.job(), share.shape(), now).millisIfFull(agent);
            if (millis > 0 && share.backlog() <= 0) {
                share.eachStart((startMillis, slots) -> timeline.releases.add(new Release(
                        Math.abs(millis - (double) (now - startMillis)),
                        Resources.NONE.plus(share.shape().needs(), slots))));
            }
        }
        return timeline;
    }
}
