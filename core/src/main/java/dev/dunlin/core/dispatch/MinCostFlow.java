package dev.dunlin.core.dispatch;

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Sends supplies to one sink at the least cost, by successive shortest paths. Each search starts at one supplier and
 * stops at the sink, so it seldom sees more than a corner of the graph. A general library, which starts from the whole
 * graph, takes longer for one round than placing its tasks may.
 */
final class MinCostFlow {
    static final int SINK = 0;

    /** Its flow is the room of its reverse. */
    static final class Arc {
        private final int to;
        private final long cost;
        private int room;
        private Arc reverse = this;

        private Arc(int to, int room, long cost) {
            this.to = to;
            this.room = room;
            this.cost = cost;
        }

        int flow() {
            return reverse.room;
        }
    }

    private static final class Node {
        final List<Arc> arcs = new ArrayList<>();
        long potential;
        long distance;

        @Nullable
        Arc reachedBy;

        int reachedIn;
        int settledIn;
    }

    /** Among equally near nodes the sink comes first, which ends the search. */
    private record Reached(long distance, int node) implements Comparable<Reached> {
        @Override
        public int compareTo(Reached other) {
            return distance != other.distance
                    ? Long.compare(distance, other.distance)
                    : Integer.compare(node, other.node);
        }
    }

    private final List<Node> nodes = new ArrayList<>(List.of(new Node()));
    private int search;

    int addNode() {
        nodes.add(new Node());
        return nodes.size() - 1;
    }

    /** All arcs are added before the first supply. No cost is negative. */
    Arc addArc(int from, int to, int capacity, long cost) {
        Arc arc = new Arc(to, capacity, cost);
        arc.reverse = new Arc(from, 0, -cost);
        arc.reverse.reverse = arc;
        nodes.get(from).arcs.add(arc);
        nodes.get(to).arcs.add(arc.reverse);
        return arc;
    }

    /** Returns whether all of it found a way. What was sent before may be sent another way to let it. */
    boolean supply(int from, int amount) {
        int left = amount;
        while (left > 0 && findPath(from)) {
            int sent = left;
            for (Arc arc = nodes.get(SINK).reachedBy; arc != null; arc = nodes.get(arc.reverse.to).reachedBy) {
                sent = Math.min(sent, arc.room);
            }
            for (Arc arc = nodes.get(SINK).reachedBy; arc != null; arc = nodes.get(arc.reverse.to).reachedBy) {
                arc.room -= sent;
                arc.reverse.room += sent;
            }
            left -= sent;
        }
        return left == 0;
    }

    /** Dijkstra's search, on costs that the potentials keep from being negative. */
    private boolean findPath(int from) {
        search++;
        List<Node> settled = new ArrayList<>();
        PriorityQueue<Reached> frontier = new PriorityQueue<>();
        reach(from, 0, null, frontier);
        while (!frontier.isEmpty()) {
            Reached next = frontier.remove();
            Node node = nodes.get(next.node());
            if (next.node() == SINK) {
                settled.forEach(each -> each.potential += each.distance - next.distance());
                return true;
            }
            if (node.settledIn != search) {
                node.settledIn = search;
                settled.add(node);
                for (Arc arc : node.arcs) {
                    if (arc.room > 0) {
                        reach(
                                arc.to,
                                node.distance + arc.cost + node.potential - nodes.get(arc.to).potential,
                                arc,
                                frontier);
                    }
                }
            }
        }
        return false;
    }

    private void reach(int number, long distance, @Nullable Arc by, PriorityQueue<Reached> frontier) {
        Node node = nodes.get(number);
        if (node.reachedIn != search || distance < node.distance) {
            node.reachedIn = search;
            node.distance = distance;
            node.reachedBy = by;
            frontier.add(new Reached(distance, number));
        }
    }
}
