package dev.dunlin.core.projection;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Moments;
import dev.dunlin.api.Options;
import dev.dunlin.api.Projection;
import dev.dunlin.api.Quote;
import dev.dunlin.api.Tariff;
import dev.dunlin.core.contracts.Offer;
import dev.dunlin.core.contracts.Purse;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.prediction.Prediction;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pool's answer to a call for proposals: the quote for the whole job, and for parts of it of several sizes. */
final class Bidding {
    private static final int MOST_POINTS = 8;

    /** From the bid until the lender has its tasks, the deadline comes closer. */
    private static final long HANDOVER_MILLIS = 1000;

    private final Scene scene;
    private final Promises promises;
    private final Proposal proposal;
    private final long now;

    Bidding(Scene scene, Promises promises, Proposal proposal, long now) {
        this.scene = scene;
        this.promises = promises;
        this.proposal = proposal;
        this.now = now;
    }

    Offer offer(Options options, Tariff tariff) {
        long tasks = proposal.tasks();
        Admission whole = admission(tasks);
        String hindrance = whole.hindrance();
        if (hindrance != null) {
            return Offer.refused(hindrance);
        }
        long deadline = options.deadlineMillis();
        Quote quote = whole.quote(deadline == 0 ? 0 : deadline - HANDOVER_MILLIS);
        boolean all = deadline == 0 || quote.refusal() == null;
        Job first = proposal.parts.values().iterator().next();
        Prediction each = scene.predictions().of(first);
        Projection.Range finish = quote.projection().finish();
        return new Offer(
                tariff,
                each.known() ? (long) Math.ceil(each.spread().mean()) : 0,
                Purse.Length.of(options, each.upperMillis()).millis(),
                all ? tasks : capacity(tasks, deadline - HANDOVER_MILLIS),
                curve(tasks, quote),
                finish == null ? null : finish.shifted(-now),
                all
                        ? null
                        : quote.earliestDeadlineMillis() == null
                                ? whole.whyNever()
                                : "It could promise them only in "
                                        + Moments.formatWait(quote.earliestDeadlineMillis() - now) + ".");
    }

    private Admission admission(long tasks) {
        return new Admission(scene, promises, proposal.first(tasks, now), now);
    }

    /** Whatever it returns has passed admission. A large part is found to within a thousandth. */
    private long capacity(long tasks, long deadlineMillis) {
        long admitted = 0;
        long refused = proposal.divisible() && admission(1).admits(deadlineMillis) ? tasks : 0;
        while (refused - admitted > 1 + admitted / 1000) {
            long middle = (admitted + refused) / 2;
            if (admission(middle).admits(deadlineMillis)) {
                admitted = middle;
            } else {
                refused = middle;
            }
        }
        return admitted;
    }

    /** For all tasks, a half, a quarter and so on, and for one. */
    private List<Offer.Point> curve(long tasks, Quote whole) {
        List<Offer.Point> curve = new ArrayList<>();
        long count = tasks;
        for (int points = 1; count > 0; points++) {
            Offer.Point point =
                    point(count, count == tasks ? whole : admission(count).quote(0));
            // Luck can make fewer tasks seem to take longer.
            if (point != null
                    && (curve.isEmpty()
                            || point.expectedMillis() <= curve.getLast().expectedMillis())) {
                curve.add(point);
            }
            count = !proposal.divisible() ? 0 : points == MOST_POINTS - 1 ? Math.min(1, count / 2) : count / 2;
        }
        return List.copyOf(curve.reversed());
    }

    private Offer.@Nullable Point point(long tasks, Quote quote) {
        return quote.projection().finish() == null || quote.earliestDeadlineMillis() == null
                ? null
                : new Offer.Point(
                        tasks,
                        requireNonNull(quote.projection().finish()).expectedMillis() - now,
                        quote.earliestDeadlineMillis() - now);
    }
}
