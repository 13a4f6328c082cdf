package dev.dunlin.core.projection;

import static java.util.Objects.requireNonNull;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Share;
import dev.dunlin.core.job.Claim;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.queue.Line;
import dev.dunlin.protocol.Resources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** The room that one way of keeping the promises takes: on each agent, of the pool's resources, and of users' limits. */
final class Bookings {
    /** Slots are taken, or given back if their number is negative. */
    private record Edge(long atMillis, int position, Shape shape, long slots) {}

    private static final Comparator<Edge> BY_TIME =
            Comparator.comparingLong(Edge::atMillis).thenComparingLong(Edge::slots);

    /** By agent, account or the name of a resource. */
    private final Map<Object, List<Edge>> edges = new HashMap<>();

    private final Survey survey;

    Bookings(Cover cover, Rehearsal rehearsal) {
        survey = cover.survey;
        for (Rehearsal.Run run : rehearsal.started()) {
            Batch batch = requireNonNull(run.batch());
            List<Edge> both = List.of(
                    new Edge(moment(survey.now, run.start()), cover.position(batch), run.shape(), run.slots()),
                    new Edge(moment(survey.now, run.end()), cover.position(batch), run.shape(), -run.slots()));
            book(run.site().first(), both);
            if (batch.account.allowance().maxRunning() > 0) {
                book(batch.account, both);
            }
            run.shape().poolNeeds().keySet().forEach(resource -> book(resource, both));
        }
        edges.values().forEach(each -> each.sort(BY_TIME));
        survey.steps += 4L * rehearsal.started().size();
    }

    private void book(Object place, List<Edge> both) {
        edges.computeIfAbsent(place, _ -> new ArrayList<>()).addAll(both);
    }

    private static long moment(long now, double time) {
        return (long) (now + time);
    }

    /** Whether one more task of the line, which runs until the end, leaves the room of all promises that go before it. */
    boolean allow(Line line, Agent agent, long end, long now) {
        Claim claim = line.claim();
        int position = claim == null ? Integer.MAX_VALUE : claim.position();
        Shape shape = line.shape();
        int nodes = shape.task().nodes();
        for (Map.Entry<String, Long> need : shape.poolNeeds().entrySet()) {
            long booked = peak(
                    need.getKey(), position, end, other -> other.poolNeeds().getOrDefault(need.getKey(), 0L));
            if (booked > 0 && survey.scene.shares().ledger().free(need.getKey()) - booked < need.getValue() * nodes) {
                return false;
            }
        }
        long booked = peak(line.account(), position, end, _ -> 1);
        return (booked == 0 || line.account().room() - booked >= nodes)
                && fits(shape.needs(), agent, position, end, now);
    }

    private long peak(Object place, int position, long end, ToLongFunction<Shape> amount) {
        long booked = 0;
        long peak = 0;
        for (Edge edge : edges.getOrDefault(place, List.of())) {
            if (edge.atMillis() >= end) {
                break;
            }
            booked += edge.position() < position ? edge.slots() * amount.applyAsLong(edge.shape()) : 0;
            peak = Math.max(peak, booked);
        }
        return peak;
    }

    private boolean fits(Resources needs, Agent agent, int position, long end, long now) {
        List<Edge> booked = edges.getOrDefault(agent, List.of());
        if (booked.isEmpty() || booked.getFirst().atMillis() >= end) {
            return true;
        }
        List<Edge> releases = new ArrayList<>();
        for (Share share : agent.shares()) {
            for (double elapsed : RunTime.elapsed(share, survey.now)) {
                // One that has started since the survey counts from now.
                double left = survey.time(share.job()).left(Luck.BAD, elapsed, 1);
                releases.add(new Edge(moment(elapsed > 0 ? survey.now : now, left), 0, share.shape(), -1));
            }
        }
        releases.sort(BY_TIME);
        Resources room = agent.free();
        int released = 0;
        for (Edge edge : booked) {
            if (edge.atMillis() >= end) {
                break;
            }
            for (; released < releases.size() && releases.get(released).atMillis() <= edge.atMillis(); released++) {
                room = room.plus(releases.get(released).shape().needs(), 1);
            }
            if (edge.position() < position) {
                room = room.plus(edge.shape().needs(), -edge.slots());
                if (edge.slots() > 0 && !room.fits(needs)) {
                    return false;
                }
            }
        }
        return true;
    }
}
