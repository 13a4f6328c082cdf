package dev.dunlin.core.federation;

import dev.dunlin.api.Limits;
import dev.dunlin.expression.Expression;
import dev.dunlin.protocol.AgentFacts;
import dev.dunlin.protocol.Holdings;
import dev.dunlin.protocol.MessageSpeeds;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.TaskFacts;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An entry of a table: machines that a pool lends. It may promise more than there is, which costs a request a hop, but
 * never less, which would hide a pool.
 *
 * @param pool null if it merges several
 * @param hops links from the pool that holds the entry
 * @param scope the most links over which the machines are lent
 * @param idle those of the machines that have room
 */
public record Capability(@Nullable String pool, int hops, int scope, Kind kind, int machines, int idle) {
    public static final int EVERYWHERE = Integer.MAX_VALUE;

    /** What a busy machine is worth beside an idle one. */
    private static final double BUSY = 0.1;

    /**
     * @param size of one machine, or the most of each resource that any has
     * @param facts on which all the machines agree
     * @param unknown facts on which they differ, or that are not told. A clause that reads one counts as met.
     * @param borrowers the pools whose work may come
     * @param work the kinds that may come, with every type as {@code types}
     */
    public record Kind(Resources size, Map<String, Object> facts, Names unknown, Names borrowers, Names work) {
        static final int MOST_FACTS = 24;
        static final int FACT_CHARS = 200;
        static final int MOST_RESOURCES = 64;

        /** Stands for more counted resources than an entry has room for, and so meets a need for any. */
        private static final String ANY_RESOURCE = "*";

        /** They tell one machine from the next, or change by the minute. */
        private static final Set<String> NEVER_TOLD = Stream.concat(
                        Stream.of(
                                "name",
                                "host",
                                "load",
                                "speed",
                                "freeDisk",
                                AgentFacts.RESOURCES,
                                Holdings.FACT,
                                Holdings.BANDWIDTH),
                        MessageSpeeds.FACTS.stream())
                .collect(Collectors.toUnmodifiableSet());

        /** Of a machine with these facts, of which it keeps what a table has room for. */
        public static Kind of(Resources size, Map<String, Object> facts, Names borrowers, Names work) {
            return of(size, facts, Names.NONE, borrowers, work);
        }

        private static Kind of(Resources size, Map<String, Object> facts, Names unknown, Names borrowers, Names work) {
            Map<String, Object> told = new TreeMap<>();
            Set<String> withheld = new HashSet<>();
            new TreeMap<>(facts).forEach((name, value) -> {
                if (NEVER_TOLD.contains(name)) {
                    return;
                }
                if (told.size() < MOST_FACTS && value.toString().length() <= FACT_CHARS) {
                    told.put(name, value);
                } else {
                    withheld.add(name);
                }
            });
            return new Kind(
                    bounded(size), told, unknown.or(Names.of(withheld)).bounded(), borrowers.bounded(), work.bounded());
        }

        private Kind received() {
            return of(size, AgentFacts.check(facts), unknown, borrowers, work);
        }

        /** The name under which tables list a kind of work. */
        public static String general(String work) {
            return work.startsWith("type:") ? "types" : work;
        }

        /** How many such tasks one machine might run at once. */
        public int room(Want want, String home) {
            TaskFacts task = want.demand().task();
            int room = size.roomFor(judged(task.needs()));
            if (room == 0 || !borrowers.has(home) || !work.has(general(want.work()))) {
                return 0;
            }
            for (String requirement : want.demand().require()) {
                for (Expression clause : Expression.of(requirement).clauses()) {
                    if (clause.facts().stream().allMatch(this::known) && !clause.holds(facts, task)) {
                        return 0;
                    }
                }
            }
            return room;
        }

        /** Its value, or that the machines lack it. */
        private boolean known(String fact) {
            return facts.containsKey(fact) || !(unknown.has(fact) || NEVER_TOLD.contains(fact));
        }

        private Kind or(Kind other) {
            Map<String, Object> agreed = facts;
            Names open = unknown.or(other.unknown);
            if (!facts.equals(other.facts)) {
                agreed = new TreeMap<>(facts);
                agreed.entrySet().retainAll(other.facts.entrySet());
                Set<String> differing = new HashSet<>(facts.keySet());
                differing.addAll(other.facts.keySet());
                differing.removeAll(agreed.keySet());
                open = open.or(Names.of(differing));
            }
            return new Kind(
                    larger(size, other.size),
                    agreed,
                    open.bounded(),
                    borrowers.or(other.borrowers).bounded(),
                    work.or(other.work).bounded());
        }

        private static Resources larger(Resources one, Resources other) {
            if (one.fits(other)) {
                return one;
            }
            Map<String, Long> named = new TreeMap<>(one.named());
            other.named().forEach((name, amount) -> named.merge(name, amount, Math::max));
            return bounded(new Resources(
                    Math.max(one.milliCpus(), other.milliCpus()),
                    Math.max(one.memoryBytes(), other.memoryBytes()),
                    named));
        }

        private static Resources bounded(Resources size) {
            return size.named().size() > MOST_RESOURCES || size.amount(ANY_RESOURCE) > 0
                    ? new Resources(size.milliCpus(), size.memoryBytes(), Map.of(ANY_RESOURCE, 1L))
                    : size;
        }

        /** The part of some amounts by which this kind can be judged. */
        private Resources judged(Resources amounts) {
            return size.amount(ANY_RESOURCE) > 0
                    ? new Resources(amounts.milliCpus(), amounts.memoryBytes(), Map.of())
                    : amounts;
        }

        private boolean covers(Kind other) {
            return size.fits(judged(other.size))
                    && borrowers.hasAll(other.borrowers)
                    && work.hasAll(other.work)
                    && unknown.hasAll(other.unknown)
                    && other.facts.entrySet().containsAll(facts.entrySet())
                    && other.facts.keySet().stream().allMatch(fact -> facts.containsKey(fact) || !known(fact));
        }

        /** Equal for kinds that differ in their amounts alone. */
        List<Object> sort() {
            return List.of(size.named().keySet(), facts, borrowers, work);
        }
    }

    /**
     * Task slots, with those of busy machines marked down.
     *
     * @param distance links between the request's home and the pool that holds this entry
     */
    double worth(Query query, int distance) {
        return distance + hops > scope || !query.reaches(distance + hops)
                ? 0
                : kind.room(query.want(), query.home()) * (idle + BUSY * (machines - idle));
    }

    /** As another pool sent it: within the bounds, and with each number as expressions need it. */
    public Capability received() {
        int all = Math.max(0, machines);
        return new Capability(
                pool,
                Math.clamp(hops, 0, 2 * Limits.FEDERATION_DEPTH),
                scope,
                kind.received(),
                all,
                Math.clamp(idle, 0, all));
    }

    Capability at(int links) {
        return new Capability(pool, links, scope, kind, machines, idle);
    }

    Capability merge(Capability other) {
        return new Capability(
                Objects.equals(pool, other.pool) ? pool : null,
                Math.min(hops, other.hops),
                Math.max(scope, other.scope),
                kind.or(other.kind),
                (int) Math.min(Integer.MAX_VALUE, (long) machines + other.machines),
                (int) Math.min(Integer.MAX_VALUE, (long) idle + other.idle));
    }

    /** Whether each request that the other would draw to a neighbour is drawn there by this one too. */
    boolean covers(Capability other) {
        // A neighbour's own machines cannot stand for those beyond it: a request may leave that neighbour out.
        return (hops == 1) == (other.hops == 1)
                && hops <= other.hops
                && scope >= other.scope
                && kind.covers(other.kind);
    }
}
