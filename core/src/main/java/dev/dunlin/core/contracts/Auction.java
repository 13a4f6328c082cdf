package dev.dunlin.core.contracts;

import dev.dunlin.api.Credits;
import dev.dunlin.api.Goal;
import dev.dunlin.api.Moments;
import dev.dunlin.api.Tender.Lot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Splits a job's tasks among the pools that have bid, so that each can promise its lot and the budget covers the reserve
 * of every task. A pool's price and time count as divided by the trust in it. Trust only chooses among awards: it never
 * refuses a job that could be had.
 */
public final class Auction {
    private static final long FARTHEST_MILLIS = 1L << 46;

    private final List<Bidder> bidders;
    private final long tasks;
    private final long now;

    /** @param now when the call for proposals went out */
    public Auction(List<Bidder> bidders, long tasks, long now) {
        this.bidders = bidders;
        this.tasks = tasks;
        this.now = now;
    }

    /** Empty if no split will do. */
    public Optional<List<Lot>> award(Credits budget, @Nullable Goal least) {
        ToLongFunction<Bidder> capacity = bidder -> bidder.offer().capacity();
        if (least == null) {
            // The home, and then as few pools as will do.
            return fill(
                    capacity,
                    budget,
                    Comparator.comparing((Bidder bidder) -> !bidder.home())
                            .thenComparingDouble(bidder -> -bidder.offer().capacity() * bidder.trust())
                            .thenComparing(byPrice()));
        }
        Optional<List<Lot>> cheapest = fill(capacity, budget, byPrice());
        return switch (least) {
            case COST -> cheapest;
            case TIME -> {
                LongFunction<Optional<List<Lot>>> within = millis -> fill(
                        bidder -> Math.min(
                                bidder.offer().capacity(),
                                bidder.offer().tasksBy(millis * bidder.trust(), Offer.Point::expectedMillis)),
                        budget,
                        byPrice());
                yield within.apply(soonest(within)).or(() -> cheapest);
            }
        };
    }

    private static Comparator<Bidder> byPrice() {
        return Comparator.comparingDouble(
                        (Bidder bidder) -> bidder.offer().price(1).millionths() / bidder.trust())
                .thenComparingDouble(bidder -> -bidder.trust())
                .thenComparing(bidder -> !bidder.home());
    }

    /** In the order given if the budget allows, and otherwise with the least reserve. */
    private Optional<List<Lot>> fill(ToLongFunction<Bidder> room, Credits budget, Comparator<Bidder> order) {
        return Stream.of(order, byReserve())
                .flatMap(each -> fill(room, each).stream())
                .filter(lots -> !reserve(lots).exceeds(budget))
                .findFirst();
    }

    private static Comparator<Bidder> byReserve() {
        return Comparator.comparing(bidder -> bidder.offer().reserve());
    }

    private Optional<List<Lot>> fill(ToLongFunction<Bidder> room, Comparator<Bidder> order) {
        List<Lot> lots = new ArrayList<>();
        long left = tasks;
        for (Bidder bidder : bidders.stream().sorted(order).toList()) {
            long taken = Math.min(left, room.applyAsLong(bidder));
            if (taken > 0) {
                Offer offer = bidder.offer();
                Long millis = offer.expectedMillis(taken);
                lots.add(new Lot(
                        bidder.pool(),
                        bidder.home(),
                        taken,
                        offer.price(taken),
                        offer.reserve().times(taken),
                        millis == null ? null : now + millis));
                left -= taken;
            }
        }
        return left == 0 ? Optional.of(lots) : Optional.empty();
    }

    /** The least time that is enough, or {@link #FARTHEST_MILLIS}. */
    private static long soonest(LongFunction<Optional<List<Lot>>> within) {
        long tooShort = -1;
        long enough = FARTHEST_MILLIS;
        while (enough - tooShort > 1) {
            long middle = (tooShort + enough) / 2;
            if (within.apply(middle).isPresent()) {
                enough = middle;
            } else {
                tooShort = middle;
            }
        }
        return enough;
    }

    public static Credits reserve(List<Lot> lots) {
        return lots.stream().map(Lot::reserve).reduce(Credits.ZERO, Credits::plus);
    }

    /**
     * For a job that has no {@link #award}: what stands in the way, and the best that could be had.
     *
     * @param deadlineMillis 0 for none
     */
    public String refusal(Credits budget, long deadlineMillis) {
        Optional<List<Lot>> dearer = fill(bidder -> bidder.offer().capacity(), byReserve());
        String by = deadlineMillis == 0 ? "" : " by " + Moments.format(deadlineMillis);
        StringBuilder text = new StringBuilder(
                dearer.map(lots -> "The job cannot be had" + by + " for " + budget + " credits. The least budget for"
                                + (by.isEmpty() ? " it" : " that deadline") + " is " + reserve(lots) + ".")
                        .orElseGet(() -> "No pool, and no split over several, can take the job" + by + "."));
        if (deadlineMillis != 0) {
            long affordable = soonest(millis -> promised(millis, budget));
            long atAnyPrice = soonest(millis -> promised(millis, Credits.ENDLESS));
            if (affordable < FARTHEST_MILLIS) {
                text.append(" The earliest deadline")
                        .append(budget.equals(Credits.ENDLESS) ? "" : " within the budget")
                        .append(" is about ")
                        .append(moment(affordable))
                        .append('.');
            }
            if (dearer.isEmpty() && atAnyPrice < affordable) {
                text.append(" With a budget of ")
                        .append(reserve(promised(atAnyPrice, Credits.ENDLESS).orElseThrow()))
                        .append(", the earliest is about ")
                        .append(moment(atAnyPrice))
                        .append('.');
            }
        }
        return text.toString();
    }

    private Optional<List<Lot>> promised(long millis, Credits budget) {
        return fill(
                bidder -> bidder.offer().tasksBy((double) millis, Offer.Point::promisedMillis), budget, byReserve());
    }

    private String moment(long millis) {
        return "'" + Moments.format(Math.ceilDiv(now + millis, 1000) * 1000) + "', in " + Moments.formatWait(millis);
    }
}
