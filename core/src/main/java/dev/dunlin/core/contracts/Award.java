package dev.dunlin.core.contracts;

import dev.dunlin.api.Tariff;
import dev.dunlin.api.Tender.Lot;
import dev.dunlin.protocol.Description;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The lots of a job that was awarded, and what has come of them.
 *
 * @param samples what a few of the tasks are like, and {@code usualMillis} how long one takes at home, as bidders were told
 * @param promised whether the home has begun to keep the deadline, which it does once the lenders have their lots
 * @param lapse why the award no longer binds, so that the job goes wherever there is room and its budget allows
 */
public record Award(
        List<Contract> contracts,
        List<Description> samples,
        long usualMillis,
        boolean promised,
        @Nullable String lapse) {
    /**
     * @param attempts that have ended in the lot's pool, and {@code succeeded} those that did so well
     * @param promise how its promise of the job's deadline stands
     */
    public record Contract(
            Lot lot, Tariff tariff, long reservedMillis, long attempts, long succeeded, Promise promise) {
        public Contract after(long moreAttempts, long moreSucceeded) {
            return new Contract(
                    lot, tariff, reservedMillis, attempts + moreAttempts, succeeded + moreSucceeded, promise);
        }

        public Contract with(Promise state) {
            return new Contract(lot, tariff, reservedMillis, attempts, succeeded, state);
        }

        public long left() {
            return Math.max(0, lot.tasks() - succeeded);
        }
    }

    public enum Promise {
        /** There is no deadline, or the pool has not taken up its lot yet. */
        NONE,
        OPEN,
        /** It has been judged, or no longer can be. */
        CLOSED
    }

    public static Award of(List<Lot> lots, List<Bidder> bidders, List<Description> samples, long usualMillis) {
        return new Award(
                lots.stream()
                        .flatMap(lot -> bidders.stream()
                                .filter(bidder -> bidder.pool().equals(lot.pool()))
                                .map(Bidder::offer)
                                .map(offer ->
                                        new Contract(lot, offer.tariff(), offer.reservedMillis(), 0, 0, Promise.NONE)))
                        .toList(),
                samples,
                usualMillis,
                false,
                null);
    }

    public List<Lot> lots() {
        return contracts.stream().map(Contract::lot).toList();
    }

    public List<Contract> lent() {
        return contracts.stream().filter(contract -> !contract.lot().home()).toList();
    }

    public Optional<Contract> with(String pool) {
        return contracts.stream()
                .filter(contract -> contract.lot().pool().equals(pool))
                .findFirst();
    }

    public Award change(String pool, UnaryOperator<Contract> change) {
        return new Award(
                contracts.stream()
                        .map(each -> each.lot().pool().equals(pool) ? change.apply(each) : each)
                        .toList(),
                samples,
                usualMillis,
                promised,
                lapse);
    }

    public Award lapsed(String why) {
        return lapse == null ? new Award(contracts, samples, usualMillis, promised, why) : this;
    }

    public Award begun() {
        return new Award(contracts, samples, usualMillis, true, lapse);
    }
}
