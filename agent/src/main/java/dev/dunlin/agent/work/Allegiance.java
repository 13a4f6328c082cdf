package dev.dunlin.agent.work;

import dev.dunlin.protocol.PoolOffer;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * Which of several pools an agent should work for: the one whose work is worth most, and among equals the one with most
 * work. So that it does not flap, another must be clearly better, several times in a row, and not soon after a move.
 */
public final class Allegiance {
    private static final double MARGIN = 1.25;
    private static final int LOOKS_TO_CONVINCE = 3;
    private static final int LOOKS_TO_STAY = 10;

    /** A pool that does not answer is worse than one without work. */
    private static final Comparator<Optional<PoolOffer>> WORTH = Comparator.comparing(
                    (Optional<PoolOffer> offer) -> offer.isPresent())
            .thenComparingDouble(offer -> offer.orElse(PoolOffer.NOTHING).credits())
            .thenComparingDouble(offer -> offer.orElse(PoolOffer.NOTHING).cpuSeconds());

    private int current;
    private int outbid;
    private int stay;

    /** @param offers by pool; empty for one that did not answer. Of equal ones the first counts. */
    public Allegiance(List<Optional<PoolOffer>> offers) {
        current = best(offers);
    }

    public int current() {
        return current;
    }

    private static int best(List<Optional<PoolOffer>> offers) {
        return IntStream.range(0, offers.size())
                .reduce((a, b) -> WORTH.compare(offers.get(b), offers.get(a)) > 0 ? b : a)
                .orElseThrow();
    }

    /** For each regular look. Returns the pool to move to, for as long as the agent should. */
    public OptionalInt look(List<Optional<PoolOffer>> offers) {
        int best = best(offers);
        PoolOffer ours = offers.get(current).orElse(PoolOffer.NOTHING);
        PoolOffer theirs = offers.get(best).orElse(PoolOffer.NOTHING);
        boolean better = theirs.credits() > 0
                ? theirs.credits() > MARGIN * ours.credits()
                : theirs.cpuSeconds() > MARGIN * ours.cpuSeconds();
        outbid = better ? Math.min(outbid + 1, LOOKS_TO_CONVINCE) : 0;
        stay = Math.max(0, stay - 1);
        return outbid == LOOKS_TO_CONVINCE && stay == 0 ? OptionalInt.of(best) : OptionalInt.empty();
    }

    public void moved(int pool) {
        current = pool;
        outbid = 0;
        stay = LOOKS_TO_STAY;
    }
}
