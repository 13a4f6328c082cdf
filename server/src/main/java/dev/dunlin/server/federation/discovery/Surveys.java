package dev.dunlin.server.federation.discovery;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Adoption;
import dev.dunlin.api.DiscoveryCounters;
import dev.dunlin.api.DiscoverySettings;
import dev.dunlin.api.DiscoveryStrategy;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Surveyed;
import dev.dunlin.core.federation.Capability;
import dev.dunlin.core.federation.Names;
import dev.dunlin.core.federation.Want;
import dev.dunlin.core.job.Demand;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.TaskFacts;
import dev.dunlin.server.federation.Mesh;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** What the advisor needs of a federation: every pool's counters, and a way to hand them a strategy. */
final class Surveys {
    private static final String REPORT = "discovery.report";
    private static final String ADVICE = "discovery.advice";
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final int CALLS_AT_ONCE = 64;
    private static final int SORTS = 16;

    /** A request, without its user and its program. */
    record Sort(Resources needs, List<String> require, String work) {
        Want want() {
            return new Want(
                    new Demand(new TaskFacts("", "", 0, needs, 1, 0, false), require, null, List.of()),
                    work,
                    Names.ALL,
                    0);
        }
    }

    record Counted(Sort sort, long requests) {}

    record Report(
            @Nullable String parent,
            List<String> children,
            DiscoveryStrategy strategy,
            boolean follows,
            DiscoveryCounters counters,
            long countedMillis,
            double lendingShare,
            List<Counted> requests,
            List<Capability> table) {}

    record Call() {}

    private final Mesh mesh;
    private final Tables tables;
    private final Map<Sort, Long> requests = new LinkedHashMap<>();

    Surveys(Mesh mesh, Tables tables) {
        this.mesh = mesh;
        this.tables = tables;
        mesh.onCall(REPORT, Call.class, (from, _) -> report(from));
        mesh.onCall(ADVICE, DiscoveryStrategy.class, this::adopt);
    }

    /** A new sort takes the place and the count of the rarest, so the total stays right. */
    synchronized void count(Want want) {
        Sort sort =
                new Sort(want.demand().task().needs(), want.demand().require(), Capability.Kind.general(want.work()));
        long inherited = 0;
        if (!requests.containsKey(sort) && requests.size() == SORTS) {
            Map.Entry<Sort, Long> rarest = Collections.min(requests.entrySet(), Map.Entry.comparingByValue());
            inherited = rarest.getValue();
            requests.remove(rarest.getKey());
        }
        requests.merge(sort, inherited + 1, Long::sum);
    }

    private synchronized List<Counted> counted() {
        return requests.entrySet().stream()
                .map(each -> new Counted(each.getKey(), each.getValue()))
                .toList();
    }

    private Report report(String to) {
        Mesh.Position position = mesh.position();
        DiscoverySettings settings = tables.settings();
        List<Counted> counted = counted();
        return tables.with(router -> new Report(
                position.parent(),
                position.children(),
                settings.strategy(),
                to.equals(position.name()) || settings.follows(to),
                router.counters(),
                tables.countedMillis(),
                tables.lendingShare(),
                counted,
                router.own()));
    }

    private Adoption adopt(String from, DiscoveryStrategy advice) {
        String self = mesh.name();
        boolean own = from.equals(self);
        DiscoverySettings after = tables.change(old -> own || old.follows(from)
                ? new DiscoverySettings(old.strategy().following(advice), old.advisors())
                : old);
        if (!own && !after.follows(from)) {
            return new Adoption(self, "Its administrator has not run 'dunlin discovery --advisors " + from + "'.");
        }
        LoggerFactory.getLogger(Surveys.class)
                .info(
                        "The pool '{}' has set the strategy of discovery: {}",
                        from,
                        after.strategy().settings());
        return new Adoption(self, null);
    }

    /** Level by level from the root. A pool that does not answer is left out, with its descendants. */
    private Map<String, Report> reports() {
        Mesh.Position position = mesh.position();
        if (position.name().isEmpty()) {
            throw badInput("This pool is in no federation. See 'dunlin pool link'.");
        }
        Map<String, Report> reports = new LinkedHashMap<>();
        List<String> level = List.of(
                position.ancestors().isEmpty()
                        ? position.name()
                        : position.ancestors().getLast());
        Set<String> seen = new HashSet<>(level);
        while (!level.isEmpty()) {
            List<Optional<Report>> answers = askAll(
                    level,
                    pool -> mesh.call(pool, REPORT, new Call(), Report.class, PATIENCE)
                            .handle((report, _) -> Optional.ofNullable(report)));
            List<String> next = new ArrayList<>();
            for (int i = 0; i < level.size(); i++) {
                String pool = level.get(i);
                answers.get(i).ifPresent(report -> {
                    reports.put(pool, report);
                    report.children().stream()
                            .filter(child -> seen.size() < Limits.FEDERATION_POOLS && seen.add(child))
                            .forEach(next::add);
                });
            }
            level = next;
        }
        return reports;
    }

    private static <T> List<T> askAll(List<String> pools, Function<String, CompletableFuture<T>> call) {
        return pools.stream()
                .gather(Gatherers.mapConcurrent(
                        CALLS_AT_ONCE, pool -> call.apply(pool).join()))
                .toList();
    }

    List<Surveyed> survey() {
        Map<String, Report> reports = reports();
        Map<Sort, Long> totals = new LinkedHashMap<>();
        Map<Sort, String> homes = new LinkedHashMap<>();
        reports.forEach((pool, report) -> report.requests().forEach(counted -> {
            totals.merge(counted.sort(), counted.requests(), Long::sum);
            homes.putIfAbsent(counted.sort(), pool);
        }));
        List<Sort> commonest = totals.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .limit(SORTS)
                .map(Map.Entry::getKey)
                .toList();
        List<Surveyed> surveyed = new ArrayList<>();
        reports.forEach((pool, report) -> {
            Map<String, Long> asked = new LinkedHashMap<>();
            Map<String, Long> slots = new LinkedHashMap<>();
            for (int i = 0; i < commonest.size(); i++) {
                Sort sort = commonest.get(i);
                String name = "sort-" + (i + 1);
                report.requests().stream()
                        .filter(counted -> counted.sort().equals(sort))
                        .forEach(counted -> asked.put(name, counted.requests()));
                long room = report.table().stream()
                        .mapToLong(entry -> (long) entry.machines()
                                * entry.received().kind().room(sort.want(), homes.getOrDefault(sort, pool)))
                        .sum();
                if (room > 0) {
                    slots.put(name, room);
                }
            }
            surveyed.add(new Surveyed(
                    pool,
                    report.parent(),
                    report.strategy(),
                    report.follows(),
                    report.counters(),
                    report.countedMillis(),
                    report.lendingShare(),
                    asked,
                    slots));
        });
        return surveyed;
    }

    List<Adoption> advise(DiscoveryStrategy strategy) {
        return askAll(
                List.copyOf(reports().keySet()),
                pool -> mesh.call(pool, ADVICE, strategy, Adoption.class, PATIENCE)
                        .handle((adoption, _) ->
                                new Adoption(pool, adoption == null ? "It did not answer." : adoption.refusal())));
    }
}
