package dev.dunlin.core.dispatch;

import static java.util.Objects.requireNonNull;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.matching.AgentClass;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.queue.Line;
import dev.dunlin.protocol.Resources;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the assignment with the highest utility for a round's slots of one size, by min-cost flow from lines to
 * classes. Each band keeps the number of slots that it won. Within a band, agents with a preference of their own may
 * also trade a slot to a line that got none.
 */
final class Rebalancing {
    private static final int LARGEST_PROBLEM = 250_000;

    /** Makes any visible gain in utility outweigh the places in the queue, which only settle ties. */
    private static final double COST_PER_UTILITY = 1e9;

    /** One class's slots: those granted there, and those still free, as an agent for each. */
    private record Seats(Map<Line, Deque<Plan.Grant>> taken, Deque<Agent> free) {
        int capacity() {
            return free.size() + taken.values().stream().mapToInt(Deque::size).sum();
        }

        int takenBy(Line line) {
            Deque<Plan.Grant> grants = taken.get(line);
            return grants == null ? 0 : grants.size();
        }
    }

    private final Plan plan;
    private final Waitlist waitlist;
    private final List<Plan.Grant> grants;
    private final Resources needs;
    private final Map<Line, Integer> granted = new LinkedHashMap<>();
    private final Map<Line, Double> bands = new HashMap<>();
    private final Map<AgentClass, Seats> seats = new LinkedHashMap<>();
    private final boolean agentsChoose;

    static void improve(Plan plan, Waitlist waitlist, Vacancies vacancies, Reservations reservations) {
        if (plan.grants().stream()
                .noneMatch(grant -> grant.line.shape().hasPreference()
                        || grant.agent().agentClass().hasPreference())) {
            return;
        }
        // Agents of a class must be interchangeable, so those that close too soon for any of the lines stay out.
        long longestMillis = longestMillis(plan.grants().stream().map(grant -> grant.line));
        Map<Resources, List<Plan.Grant>> bySize = plan.grants().stream()
                .filter(grant -> plan.lasts(grant.agent(), longestMillis))
                .filter(grant -> grant.line.shape().aside().isEmpty() && !reservations.backfilled(grant.agent()))
                .collect(Collectors.groupingBy(
                        grant -> grant.line.shape().needs(), LinkedHashMap::new, Collectors.toList()));
        bySize.forEach((needs, grants) -> {
            Rebalancing problem = new Rebalancing(plan, waitlist, grants, needs);
            if (problem.agentsChoose || problem.granted.size() > 1) {
                problem.addRivals();
                problem.addVacancies(vacancies, reservations);
                problem.solve();
            }
        });
    }

    private static long longestMillis(Stream<Line> lines) {
        return lines.mapToLong(Line::expectedMillis).max().orElse(0);
    }

    private Rebalancing(Plan plan, Waitlist waitlist, List<Plan.Grant> grants, Resources needs) {
        this.plan = plan;
        this.waitlist = waitlist;
        this.grants = grants;
        this.needs = needs;
        for (Plan.Grant grant : grants) {
            granted.merge(grant.line, 1, Integer::sum);
            bands.putIfAbsent(grant.line, grant.band);
            seats(grant.agent().agentClass())
                    .taken()
                    .computeIfAbsent(grant.line, _ -> new ArrayDeque<>())
                    .add(grant);
        }
        agentsChoose = seats.keySet().stream().anyMatch(AgentClass::hasPreference);
    }

    private Seats seats(AgentClass agents) {
        return seats.computeIfAbsent(agents, _ -> new Seats(new HashMap<>(), new ArrayDeque<>()));
    }

    private void addRivals() {
        if (agentsChoose) {
            Set<Double> won = Set.copyOf(bands.values());
            waitlist.lines()
                    .downTo(Collections.min(won))
                    .filter(line -> won.contains(line.rank().band())
                            && line.shape().needs().equals(needs)
                            && mayTrade(line)
                            && (line.expectedMillis() == 0
                                    || grants.stream()
                                            .allMatch(grant -> plan.lasts(grant.agent(), line.expectedMillis()))))
                    .forEach(line -> {
                        granted.putIfAbsent(line, 0);
                        bands.putIfAbsent(line, line.rank().band());
                    });
        }
    }

    /** A line under a limit keeps just the slots that it was granted. */
    private boolean mayTrade(Line line) {
        Shape shape = line.shape();
        return agentsChoose
                && shape.task().nodes() == 1
                && shape.poolNeeds().isEmpty()
                && shape.aside().isEmpty()
                && line.account().mayRun(grants.size());
    }

    private void addVacancies(Vacancies vacancies, Reservations reservations) {
        boolean anyFresh = granted.keySet().stream().anyMatch(waitlist.lines()::fresh);
        long longestMillis = longestMillis(granted.keySet().stream());
        BitSet classes = new BitSet();
        granted.keySet().forEach(line -> classes.or(line.shape().classes()));
        for (Vacancies.Group group : vacancies.withRoom(needs, classes, anyFresh)) {
            Deque<Agent> free = seats(group.agentClass()).free();
            List<Agent> open = group.agents.stream()
                    .filter(agent -> plan.lasts(agent, longestMillis) && !reservations.held(agent))
                    .limit(grants.size())
                    .toList();
            for (int room = group.free().roomFor(needs); room > 0 && free.size() < grants.size(); room--) {
                free.addAll(open);
            }
        }
        seats.values().removeIf(each -> each.capacity() == 0);
    }

    private void solve() {
        if ((long) granted.size() * seats.size() > LARGEST_PROBLEM) {
            return;
        }
        List<Line> lines = List.copyOf(granted.keySet());
        List<Seats> classes = List.copyOf(seats.values());
        List<Utilities.Pair> pairs = Utilities.of(lines, List.copyOf(seats.keySet()));
        int[] before = pairs.stream()
                .mapToInt(pair -> classes.get(pair.agentClass()).takenBy(lines.get(pair.line())))
                .toArray();
        if (cost(pairs, before) == 0) {
            return;
        }
        int[] after = optimum(lines, classes, pairs);
        if (cost(pairs, after) >= cost(pairs, before)) {
            return;
        }
        for (int i = 0; i < pairs.size(); i++) {
            Seats on = classes.get(pairs.get(i).agentClass());
            for (int surplus = before[i] - after[i]; surplus > 0; surplus--) {
                Plan.Grant grant = requireNonNull(
                                on.taken().get(lines.get(pairs.get(i).line())))
                        .removeLast();
                plan.revoke(grant);
                on.free().addFirst(grant.agent());
            }
        }
        for (int i = 0; i < pairs.size(); i++) {
            for (int lack = after[i] - before[i]; lack > 0; lack--) {
                plan.grant(
                        lines.get(pairs.get(i).line()),
                        classes.get(pairs.get(i).agentClass()).free().removeFirst());
            }
        }
    }

    private static long cost(Utilities.Pair pair) {
        return Math.round((Utilities.BEST - pair.utility()) * COST_PER_UTILITY);
    }

    private static long cost(List<Utilities.Pair> pairs, int[] slots) {
        long sum = 0;
        for (int i = 0; i < slots.length; i++) {
            sum += slots[i] * cost(pairs.get(i));
        }
        return sum;
    }

    /** The slots for each pair. */
    private int[] optimum(List<Line> lines, List<Seats> classes, List<Utilities.Pair> pairs) {
        MinCostFlow flow = new MinCostFlow();
        int[] classNodes = classes.stream().mapToInt(_ -> flow.addNode()).toArray();
        int[] lineNodes = lines.stream().mapToInt(_ -> flow.addNode()).toArray();
        for (int i = 0; i < classNodes.length; i++) {
            flow.addArc(classNodes[i], MinCostFlow.SINK, classes.get(i).capacity(), 0);
        }
        List<MinCostFlow.Arc> arcs = pairs.stream()
                .map(pair ->
                        flow.addArc(lineNodes[pair.line()], classNodes[pair.agentClass()], grants.size(), cost(pair)))
                .toList();
        Map<Double, Integer> bandNodes = new HashMap<>();
        Map<Integer, Integer> supplies = new LinkedHashMap<>();
        for (int i = 0; i < lineNodes.length; i++) {
            Line line = lines.get(i);
            int slots = requireNonNull(granted.get(line));
            int supplier = lineNodes[i];
            if (mayTrade(line)) {
                supplier = bandNodes.computeIfAbsent(requireNonNull(bands.get(line)), _ -> flow.addNode());
                long more = line.jobs()
                        .limit(grants.size())
                        .mapToLong(waitlist::tasks)
                        .sum();
                flow.addArc(supplier, lineNodes[i], slots, i);
                flow.addArc(supplier, lineNodes[i], (int) Math.min(more, grants.size()), (long) lines.size() + i);
            }
            supplies.merge(supplier, slots, Integer::sum);
        }
        supplies.forEach((supplier, slots) -> {
            if (!flow.supply(supplier, slots)) {
                throw new IllegalStateException("the slots that were granted no longer fit");
            }
        });
        return arcs.stream().mapToInt(MinCostFlow.Arc::flow).toArray();
    }
}
