package dev.dunlin.core.federation;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Candidate;
import dev.dunlin.core.federation.Leads.Lead;
import dev.dunlin.core.federation.Query.Extent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One pool's part in a request. For as long as {@link #next} names a pool, the caller asks it and reports with
 * {@link #answered} or {@link #unreachable}. Then it calls {@link #finish}. A pool is found only by its own word, so a
 * stale table costs hops and never gives a wrong answer.
 */
public final class Search {
    private static final Comparator<Reply.Found> BEST_FIRST = Comparator.comparing(
            Reply.Found::candidate,
            Comparator.comparingLong((Candidate candidate) -> -candidate.freeSlots())
                    .thenComparingLong(candidate -> -candidate.slots())
                    .thenComparingInt(Candidate::hops));

    public record Ask(String pool, Query query) {}

    private final Router router;
    private final Query query;
    private final @Nullable String from;
    private final Map<String, Reply.Found> found = new LinkedHashMap<>();
    private final List<String> asked;
    private final Iterator<Lead> leads;
    private int hopsLeft;
    private @Nullable Lead lead;

    /** The child that is being asked. If its link is replaced meanwhile, what it says goes to no table. */
    private @Nullable Neighbour child;

    Search(Router router, Query query, @Nullable String from, Room room) {
        this.router = router;
        this.query = query;
        this.from = from;
        hopsLeft = query.hopsLeft();
        asked = new ArrayList<>(query.asked());
        if (room.slots() > 0) {
            offer(room);
        } else if (query.extent() == Extent.ITSELF && router.parent != null) {
            router.parent.misled = true;
        }
        leads = done()
                ? Collections.emptyIterator()
                : Leads.of(router, query, from, query.wanted() - found.size()).iterator();
    }

    private void offer(Room room) {
        int distance = router.distance(query.lineage());
        int scope = router.strategy.scope();
        if (query.want().lenders().has(router.name)
                && !asked.contains(router.name)
                && query.reaches(distance)
                && (scope == 0 || distance <= scope)) {
            Candidate self = new Candidate(router.name, distance, room.slots(), room.freeSlots());
            found.put(router.name, new Reply.Found(self, router.own));
        }
    }

    private boolean done() {
        return found.size() >= query.wanted() || hopsLeft <= 0;
    }

    public Optional<Ask> next() {
        while (!done() && leads.hasNext()) {
            Lead next = leads.next();
            if (next.beyond() || !asked.contains(next.pool())) {
                lead = next;
                child = router.children.get(next.pool());
                hopsLeft--;
                router.discovery++;
                return Optional.of(new Ask(
                        next.pool(),
                        new Query(
                                query.lineage(),
                                query.want(),
                                next.extent(),
                                query.wanted() - found.size(),
                                hopsLeft,
                                List.copyOf(asked))));
            }
        }
        return Optional.empty();
    }

    public void answered(Reply reply, long now) {
        // Never more than before, whatever another pool says.
        hopsLeft = Math.min(hopsLeft, reply.hopsLeft());
        asked.addAll(reply.asked());
        for (Reply.Found one : reply.found()) {
            String pool = one.candidate().pool();
            if (query.want().lenders().has(pool) && found.size() < query.wanted()) {
                found.putIfAbsent(pool, one);
            }
        }
        if (child != null && reply.advert() != null) {
            router.learn(child, reply.advert(), now);
        }
        settle();
    }

    public void unreachable() {
        settle();
    }

    private void settle() {
        Lead last = requireNonNull(lead);
        if (last.extent() != Extent.ITSELF) {
            return;
        }
        asked.add(last.pool());
        if (!found.containsKey(last.pool())) {
            router.cache.forget(last.pool());
            if (router.parent != null) {
                router.parent.forget(last.pool());
            }
        }
    }

    /** The pools that were found come best first. */
    public Reply finish(long now) {
        List<Reply.Found> best = found.values().stream().sorted(BEST_FIRST).toList();
        if (from == null) {
            router.served += best.isEmpty() ? 0 : 1;
            best.reversed().stream()
                    .filter(one -> router.strategy.cache() && one.candidate().hops() > 0)
                    .forEach(one -> router.cache.remember(one, now));
        }
        return new Reply(
                best,
                hopsLeft,
                List.copyOf(asked.subList(query.asked().size(), asked.size())),
                router.isParent(from) ? router.correction() : null);
    }
}
