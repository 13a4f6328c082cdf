package dev.dunlin.core.dispatch;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.policy.Offer;
import dev.dunlin.api.policy.Placement;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Share;
import dev.dunlin.core.fleet.Shares;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.matching.Match;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.prediction.RunTimes;
import dev.dunlin.core.queue.Line;
import dev.dunlin.protocol.Holdings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SequencedCollection;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/**
 * The slots that one round grants. They are accounted at once, but get their tasks only at the round's end, so until
 * then they can be moved.
 */
final class Plan {
    /** One slot. */
    static final class Grant {
        final Line line;

        /** That of the line when it got the slot. */
        final double band;

        Share share;
        boolean revoked;

        private Grant(Line line, Share share) {
            this.line = line;
            this.share = share;
            band = line.rank().band();
        }

        Agent agent() {
            return share.agent();
        }
    }

    private record Candidate(SequencedCollection<Agent> agents, double preference, double score)
            implements Comparable<Candidate> {
        @Override
        public int compareTo(Candidate other) {
            int byPreference = Match.compare(other.preference, preference);
            int byScore = byPreference != 0 ? byPreference : Match.compare(other.score, score);
            return byScore != 0
                    ? byScore
                    : Long.compare(
                            agents.getFirst().turn(), other.agents.getFirst().turn());
        }
    }

    private final Shares shares;
    private final Waitlist waitlist;
    private final Vacancies vacancies;
    private final Reservations reservations;
    private final Placement placement;
    private final Suitability suitability;
    private final long now;
    private final List<Grant> grants = new ArrayList<>();

    Plan(
            Shares shares,
            Waitlist waitlist,
            Vacancies vacancies,
            Reservations reservations,
            Placement placement,
            Suitability suitability,
            long now) {
        this.shares = shares;
        this.waitlist = waitlist;
        this.vacancies = vacancies;
        this.reservations = reservations;
        this.placement = placement;
        this.suitability = suitability;
        this.now = now;
    }

    /** In the order in which they were made, revoked ones included. */
    List<Grant> grants() {
        return grants;
    }

    /** Whether the agent would take a task of the line now, if it had room. */
    boolean serves(Line line, Agent agent) {
        return agent.serves(line.shape(), line.expectedMillis(), now)
                && reservations.safeguard.allows(line, agent, now);
    }

    boolean lasts(Agent agent, long expectedMillis) {
        return agent.lasts(expectedMillis, now);
    }

    boolean mayStart(Line line, Agent agent) {
        return agent.free().fits(line.shape().needs()) && serves(line, agent) && reservations.allow(line, agent);
    }

    /** Up to so many different agents on which a task of the job may start now, best first. */
    List<Agent> choose(Line line, Job job, int count, Set<Agent> except) {
        Shape shape = line.shape();
        List<Vacancies.Group> groups = vacancies.withRoom(
                shape.needs(), shape.classes(), count > 1 || waitlist.lines().fresh(line));
        if (groups.isEmpty()) {
            return List.of();
        }
        Holdings.Needs files = job.terms().files();
        List<? extends AgentOffer> wholes = files == null ? groups : FileOffer.of(groups, job.publicId(), files);
        RunTimes times = suitability.times(line, job);
        List<? extends AgentOffer> offers = times == null ? wholes : TimedOffer.of(wholes, times, now);
        ToDoubleFunction<Offer> scorer = offers.size() == 1
                ? _ -> 0
                : placement.scorer(waitlist.lines().view(job, shape, now), Collections.unmodifiableList(offers));
        List<Candidate> candidates = new ArrayList<>(offers.size());
        for (AgentOffer offer : offers) {
            candidates.add(candidate(shape, offer, scorer.applyAsDouble(offer)));
        }
        if (times != null) { // those that were compared may all be kept for others
            wholes.stream()
                    .filter(whole -> whole.agents() > 1)
                    .forEach(whole -> candidates.add(candidate(shape, whole, Double.NaN)));
        }
        Set<Agent> taken = times == null || count == 1 ? null : new HashSet<>();
        List<Agent> chosen = new ArrayList<>(1);
        List<Agent> shut = new ArrayList<>();
        for (PriorityQueue<Candidate> best = new PriorityQueue<>(candidates);
                !best.isEmpty() && chosen.size() < count; ) {
            for (Iterator<Agent> alike = best.remove().agents().iterator();
                    alike.hasNext() && chosen.size() < count; ) {
                Agent agent = alike.next();
                if (!except.contains(agent) && mayStart(line, agent) && (taken == null || taken.add(agent))) {
                    chosen.add(agent);
                } else if (reservations.shut(agent)) {
                    shut.add(agent);
                }
            }
        }
        shut.forEach(vacancies::hide);
        return chosen;
    }

    private static Candidate candidate(Shape shape, AgentOffer offer, double score) {
        return new Candidate(
                offer.members(),
                requireNonNull(shape.match(offer.group().agentClass())).taskPreference(),
                score);
    }

    Suitability suitability() {
        return suitability;
    }

    /** Gives the line's first job a slot. */
    Grant grant(Line line, Agent agent) {
        Job job = line.head();
        Grant grant = new Grant(line, open(line, job, agent));
        grants.add(grant);
        waitlist.update(job, now);
        return grant;
    }

    /** A slot that is final. */
    Share open(Line line, Job job, Agent agent) {
        Share share = shares.open(job, line.shape(), agent);
        reservations.use(line, agent);
        shares.addSlot(share, line.prediction(), now);
        vacancies.update(agent);
        return share;
    }

    void move(Grant grant, Agent agent) {
        close(grant.share);
        grant.share = open(grant.line, grant.share.job(), agent);
    }

    void revoke(Grant grant) {
        grant.revoked = true;
        close(grant.share);
        waitlist.lines().putBack(grant.line, grant.share.job(), now);
        waitlist.update(grant.share.job(), now);
    }

    private void close(Share share) {
        shares.removeSlot(share, now, now);
        shares.closeIfEmpty(share);
        vacancies.update(share.agent());
    }
}
