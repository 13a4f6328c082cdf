package dev.dunlin.core.dispatch;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.matching.Match;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.prediction.RunTimes;
import dev.dunlin.core.queue.Line;
import dev.dunlin.core.queue.Lines;
import dev.dunlin.core.queue.Rank;
import dev.dunlin.core.sharing.Account;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Passes a slot that this round has granted to a waiting line of the same band that its agent suits clearly better. What
 * counts is each line's time there over its usual time, so even a machine that is slow at everything gets what it is
 * least bad at.
 */
final class Trading {
    private static final int RIVALS = 32;

    /** How many tasks a user may be put behind another. With none, no two users could ever change places. */
    private static final int SLOTS_LENT = 2;

    /** A line gives up no more slots once nothing of its shape has run for this many of its run times. */
    private static final int PATIENCE = 2;

    /** How much better an agent must suit the rival. */
    private static final double MARGIN = 1.07;

    private record Rival(Line line, RunTimes times) {}

    private final Plan plan;
    private final Lines lines;
    private final Suitability suitability;
    private final long now;
    private final Map<Double, List<Rival>> rivals = new HashMap<>();

    private Trading(Plan plan, Lines lines, Suitability suitability, long now) {
        this.plan = plan;
        this.lines = lines;
        this.suitability = suitability;
        this.now = now;
    }

    static void improve(Plan plan, Lines lines, Reservations reservations, long now) {
        Suitability suitability = plan.suitability();
        if (!suitability.trades()) {
            return;
        }
        Trading trading = new Trading(plan, lines, suitability, now);
        for (int i = 0, granted = plan.grants().size(); i < granted; i++) {
            Plan.Grant grant = plan.grants().get(i);
            Line rival = grant.revoked || reservations.backfilled(grant.agent()) ? null : trading.bestRival(grant);
            if (rival != null) {
                plan.revoke(grant);
                plan.grant(rival, grant.agent());
                lines.freshenNextRound(grant.line);
            }
        }
    }

    private List<Rival> rivals(double band) {
        return lines.downTo(band)
                .filter(line -> line.rank().band() == band)
                .limit(RIVALS)
                .map(line -> new Rival(line, suitability.guess(line.head(), line.shape())))
                .toList();
    }

    private @Nullable Line bestRival(Plan.Grant grant) {
        Shape shape = grant.line.shape();
        RunTimes own = suitability.times(grant.line, grant.share.job());
        if (own == null
                || grant.line.claim() != null
                || grant.share.job().terms().files() != null
                || (double) shape.starvedMillis(grant.share.job().queuedAtMillis(), now) > PATIENCE * own.usualMillis()
                || lines.rank(grant.share.job(), shape, now).waited() != Rank.Wait.USUAL) {
            return null;
        }
        Agent agent = grant.agent();
        double least = own.slowness(agent) * own.hope(agent, 1, now) / MARGIN;
        Line best = null;
        for (Rival rival : rivals.computeIfAbsent(grant.band, this::rivals)) {
            if (rival.line() != grant.line && rival.line().size() > 0 && mayTake(rival.line(), grant)) {
                double slowness = rival.times().slowness(agent) * rival.times().hope(agent, 0, now);
                if (slowness < least && !suitability.declines(rival.line(), agent)) {
                    least = slowness;
                    best = rival.line();
                }
            }
        }
        return best;
    }

    private boolean mayTake(Line rival, Plan.Grant grant) {
        Shape theirs = rival.shape();
        Shape ours = grant.line.shape();
        Agent agent = grant.agent();
        return theirs.needs().milliCpus() == ours.needs().milliCpus()
                && theirs.task().nodes() == 1
                && theirs.poolNeeds().isEmpty()
                && rival.rank().band() == grant.band
                && theirs.task().priority() >= ours.task().priority()
                && theirs.agents() <= ours.agents()
                && rival.head().terms().files() == null
                && plan.serves(rival, agent)
                && agent.free().plus(ours.needs(), 1).fits(theirs.needs())
                && likedAsWell(theirs, ours, agent)
                && isFair(rival.account(), grant.line.account(), ours.needs().milliCpus());
    }

    /** Preferences, the tasks' and the agent's, come before anything that was learnt. */
    private static boolean likedAsWell(Shape theirs, Shape ours, Agent agent) {
        Match wanted = Objects.requireNonNull(theirs.match(agent.agentClass()));
        Match given = Objects.requireNonNull(ours.match(agent.agentClass()));
        return !ours.hasPreference()
                && !theirs.hasPreference()
                && Match.compare(wanted.agentPreference(), given.agentPreference()) >= 0;
    }

    private boolean isFair(Account taker, Account giver, long milliCpus) {
        return taker == giver
                || (taker.mayRun(1)
                        && (!lines.order().sharesFairly()
                                || taker.standing(0, now) < giver.standing((SLOTS_LENT - 1) * milliCpus, now)));
    }
}
