package dev.dunlin.core.supply;

import dev.dunlin.api.Allocation;
import dev.dunlin.core.dispatch.Dispatcher;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Fleet;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.queue.Line;
import dev.dunlin.core.sharing.Ledger;
import dev.dunlin.protocol.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Packs the work that a round has left waiting onto the machines that are on their way, and then onto new ones. Work that
 * a limit holds back would wait on those too, and is left out.
 */
final class Shortage {
    /** Bounds the time that it takes of the engine. */
    private static final int LINES = 1000;

    private static final class Bin {
        final @Nullable String allocation;
        Resources free;

        Bin(@Nullable String allocation, Resources free) {
            this.allocation = allocation;
            this.free = free;
        }
    }

    private final List<Source> sources;
    private final Fleet fleet;
    private final Ledger ledger;
    private final Dispatcher dispatcher;
    private final long now;
    private final Map<String, List<Bin>> bins = new HashMap<>();
    private final Map<String, Long> takenByUser = new HashMap<>();
    private final Map<String, Long> takenOfResource = new HashMap<>();
    private final Set<String> needed = new HashSet<>();
    private final Set<String> wanted = new HashSet<>();

    Shortage(List<Source> sources, Fleet fleet, Ledger ledger, Dispatcher dispatcher, long now) {
        this.sources = sources;
        this.fleet = fleet;
        this.ledger = ledger;
        this.dispatcher = dispatcher;
        this.now = now;
        for (Source source : sources) {
            source.supply().allocations().stream()
                    .filter(Allocation::coming)
                    .forEach(coming -> binsOf(source)
                            .add(new Bin(coming.name(), source.prospect().resources())));
        }
        if (!dispatcher.paused()) {
            dispatcher.lines().downTo(Double.NEGATIVE_INFINITY).limit(LINES).forEach(this::place);
        }
    }

    private List<Bin> binsOf(Source source) {
        return bins.computeIfAbsent(source.supply().name(), _ -> new ArrayList<>());
    }

    private void place(Line line) {
        Shape shape = line.shape();
        List<Source> able = sources.stream()
                .filter(source -> source.serves(shape, line.declaredMillis()))
                .toList();
        int nodes = shape.task().nodes();
        if (able.isEmpty()
                || (nodes > 1
                        && shape.agents()
                                        + able.stream()
                                                .mapToLong(Source::stillToCome)
                                                .sum()
                                < nodes)) {
            return;
        }
        long tasks = allowed(line, able);
        if (tasks <= 0) {
            return;
        }
        able.forEach(source -> wanted.add(source.supply().name()));
        long slots = tasks * nodes;
        if (nodes > 1) {
            slots -= gather(line, tasks, slots);
        }
        for (Source source : able) {
            for (Bin bin : binsOf(source)) {
                slots -= fill(bin, shape, Math.min(tasks, slots));
            }
        }
        for (Source source : able) {
            for (long room = source.supply().room(now) - starts(source.supply().name());
                    slots > 0 && room > 0;
                    room--) {
                Bin bin = new Bin(null, source.prospect().resources());
                binsOf(source).add(bin);
                slots -= fill(bin, shape, Math.min(tasks, slots));
            }
        }
    }

    /** How many of the line's tasks could start if there were machines, which then count against the limits. */
    private long allowed(Line line, List<Source> able) {
        Shape shape = line.shape();
        int nodes = shape.task().nodes();
        String user = line.account().holder();
        // Each job wants at least one task, and one slot more than there can be shows as much as any number.
        long enough = 1
                + able.stream()
                        .mapToLong(source -> (long) source.supply().spec().max()
                                * Math.min(LINES, source.prospect().resources().roomFor(shape.needs())))
                        .sum();
        long tasks = line.jobs().limit(enough).mapToLong(dispatcher::wanted).sum();
        tasks = Math.min(tasks, (line.account().room() - takenByUser.getOrDefault(user, 0L)) / nodes);
        for (Map.Entry<String, Long> need : shape.poolNeeds().entrySet()) {
            long free = ledger.free(need.getKey()) - takenOfResource.getOrDefault(need.getKey(), 0L);
            tasks = Math.min(tasks, free / need.getValue() / nodes);
        }
        long slots = Math.max(0, tasks) * nodes;
        takenByUser.merge(user, slots, Long::sum);
        shape.poolNeeds().forEach((name, amount) -> takenOfResource.merge(name, amount * slots, Long::sum));
        return tasks;
    }

    /** Agents with room stay idle until a task on several nodes has all of them. Returns the slots that they have. */
    private long gather(Line line, long tasks, long slots) {
        long found = 0;
        for (Agent agent : fleet.all()) {
            int room = agent.free().roomFor(line.shape().needs());
            if (found < slots && room > 0 && agent.serves(line.shape(), line.expectedMillis(), now)) {
                needed.add(agent.name());
                found += Math.min(tasks, room);
            }
        }
        return Math.min(found, slots);
    }

    private long fill(Bin bin, Shape shape, long most) {
        long slots = Math.min(most, bin.free.roomFor(shape.needs()));
        if (slots > 0) {
            bin.free = bin.free.plus(shape.needs(), -slots);
            if (bin.allocation != null) {
                needed.add(bin.allocation);
            }
        }
        return slots;
    }

    /** How many new machines the provider should start. */
    long starts(String provider) {
        return bins.getOrDefault(provider, List.of()).stream()
                .filter(bin -> bin.allocation == null)
                .count();
    }

    /** Whether work waits that its agents could run, be there room under its cap or not. */
    boolean wants(String provider) {
        return wanted.contains(provider);
    }

    /** Whether waiting work counts on this one. */
    boolean needs(String allocation) {
        return needed.contains(allocation);
    }
}
