package dev.dunlin.core.projection;

import static java.util.Objects.requireNonNull;

import dev.dunlin.core.job.Claim;
import dev.dunlin.core.job.Job;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rehearses promised work alone, on top of what runs now and with bad luck: is there time, and how much to spare? */
final class Cover {
    /** A promise aims to end early by this, and by a part of the time until its deadline. */
    private static final double RESERVE_MILLIS = 500;

    private static final double RESERVE_PART = 0.15;
    private static final int HALVINGS = 5;

    final Survey survey;
    final Needs needs;

    /** In the order in which they go ahead. */
    final List<Claim> claims;

    private final Map<Claim, Integer> positions = new HashMap<>();
    private final Rehearsal atOnce;

    /** With the claims as they are now hopeless or not. */
    Cover(Survey survey, Needs needs) {
        this.survey = survey;
        this.needs = needs;
        claims = needs.own.keySet().stream().sorted(Claim.ORDER).toList();
        claims.forEach(claim -> positions.put(claim, positions.size()));
        atOnce = rehearse(Luck.BAD, new double[claims.size()], 0, Long.MAX_VALUE);
    }

    static Cover of(Scene scene, Collection<Claim> claims, @Nullable Proposal proposal, long now) {
        Needs needs = new Needs(scene.workflows(), claims, proposal);
        return new Cover(Survey.of(scene, needs.claimOf.keySet(), proposal, now), needs);
    }

    int position(Batch batch) {
        return requireNonNull(positions.get(needs.claimOf.get(batch.job)));
    }

    private Rehearsal rehearse(Luck luck, double[] slack, double part, long width) {
        return new Rehearsal(survey, luck, false, batch -> {
                    double own = slack[position(batch)];
                    return new Rehearsal.Lift(position(batch), own * part, own > 0);
                })
                .within(width)
                .play();
    }

    private double finish(Rehearsal rehearsal, int position) {
        double finish = 0;
        for (Job part : requireNonNull(needs.own.get(claims.get(position)))) {
            Batch batch = survey.batchOf(part);
            finish = Math.max(finish, batch != null ? rehearsal.finish(batch) : part.finished() ? 0 : RunTime.NEVER);
        }
        return finish;
    }

    /** If all promised work went ahead from now on; counted from the survey. */
    double finish(Claim claim) {
        return finish(atOnce, requireNonNull(positions.get(claim)));
    }

    double due(Claim claim) {
        return (double) (claim.deadlineMillis() - survey.now);
    }

    boolean atRisk(Claim claim) {
        return finish(claim) > due(claim);
    }

    /** Those that would be missed with the usual luck too, and are not marked so yet; in order. */
    List<Claim> lost() {
        if (claims.stream().allMatch(claim -> claim.hopeless() || !atRisk(claim))) {
            return List.of();
        }
        Rehearsal usual = rehearse(Luck.USUAL, new double[claims.size()], 0, Long.MAX_VALUE);
        return IntStream.range(0, claims.size())
                .filter(position -> finish(usual, position) > due(claims.get(position)))
                .mapToObj(claims::get)
                .filter(claim -> !claim.hopeless())
                .toList();
    }

    private double reserve(Claim claim) {
        return RESERVE_MILLIS + RESERVE_PART * due(claim);
    }

    /**
     * @param slack for how long each claim can wait, by position
     * @param ways each keeps all promises, the first by starting late and the last by starting now on few CPUs
     */
    record Leeway(double[] slack, List<Rehearsal> ways) {}

    Leeway leeway() {
        double[] slack = new double[claims.size()];
        double least = RunTime.NEVER;
        for (int position = slack.length - 1; position >= 0; position--) {
            Claim claim = claims.get(position);
            double own = Math.max(0, due(claim) - reserve(claim) - finish(claim));
            // What is late holds up all that comes after it.
            least = claim.hopeless() ? least : Math.min(least, own);
            slack[position] = Math.min(least, own);
        }
        if (Arrays.stream(slack).allMatch(each -> each == 0)) {
            return new Leeway(slack, List.of(atOnce));
        }
        // Agents may close before a deadline, so not all of the time until then is of use.
        Way late = search(part -> rehearse(Luck.BAD, slack, part, Long.MAX_VALUE), new Way(0, atOnce));
        long milliCpus = survey.sites.stream()
                .mapToLong(site -> site.first().profile().resources().milliCpus())
                .sum();
        List<Rehearsal> ways = new ArrayList<>(List.of(late.rehearsal()));
        for (double part : late.at() == 0 ? new double[] {0} : new double[] {late.at() / 2, 0}) {
            Way narrow = search(
                    saved -> rehearse(Luck.BAD, slack, part, (long) ((1 - saved) * milliCpus)), new Way(0, atOnce));
            if (narrow.at() > 0) {
                ways.add(narrow.rehearsal());
            }
        }
        return new Leeway(Arrays.stream(slack).map(each -> each * late.at()).toArray(), ways);
    }

    private record Way(double at, Rehearsal rehearsal) {}

    /** The highest setting from 0 to 1 that keeps the promises. */
    private Way search(DoubleFunction<Rehearsal> rehearse, Way safe) {
        Way best = safe;
        double unsafe = 1;
        double at = 1;
        for (int i = 0; i <= HALVINGS && best.at() < 1; i++) {
            Rehearsal tried = rehearse.apply(at);
            if (keeps(tried)) {
                best = new Way(at, tried);
            } else {
                unsafe = at;
            }
            at = (best.at() + unsafe) / 2;
        }
        return best;
    }

    /** Starting late can shift tasks against each other, for which half of the reserve may be spent. */
    private boolean keeps(Rehearsal rehearsal) {
        return IntStream.range(0, claims.size()).allMatch(position -> {
            Claim claim = claims.get(position);
            return claim.hopeless()
                    || finish(rehearsal, position) <= Math.max(due(claim) - reserve(claim) / 2, finish(claim));
        });
    }
}
