package dev.dunlin.core;

import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Credits;
import dev.dunlin.api.Goal;
import dev.dunlin.api.IndexRanges;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.Reputation;
import dev.dunlin.api.Tariff;
import dev.dunlin.api.Tender;
import dev.dunlin.core.contracts.Auction;
import dev.dunlin.core.contracts.Bidder;
import dev.dunlin.core.contracts.Offer;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.core.projection.Proposal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Pools with real projections bid for 100 tasks of a minute each. */
class AuctionTest {
    private static final int TASKS = 100;

    private static Bidder bidder(String name, int cpus, String attemptPrice, double trust, long deadlineMinutes) {
        TestPool pool = TestPool.live();
        if (cpus > 0) {
            pool.agent("a", cpus);
        }
        pool.settle();
        Options.Builder options = task().estimate(Duration.ofMinutes(1));
        if (deadlineMinutes > 0) {
            options.deadline(Instant.ofEpochMilli(pool.now() + deadlineMinutes * 60_000));
        }
        Proposal proposal = new Proposal();
        JobTerms terms = JobTerms.of(JobSpec.command("work").options(options.build()));
        proposal.add(Proposal.ID, terms, IndexRanges.parse("1-" + TASKS), 0, null, pool.now());
        Tariff tariff = new Tariff(Credits.ZERO, Credits.parse(attemptPrice));
        return new Bidder(
                name,
                name.equals("home"),
                trust,
                pool.core().projector().offer(proposal, options.build(), tariff, pool.now()));
    }

    private static Auction auction(long deadlineMinutes) {
        return new Auction(
                List.of(
                        bidder("home", 2, "0", 1, deadlineMinutes),
                        bidder("dear", 50, "5", 0.8, deadlineMinutes),
                        bidder("cheap", 4, "1", 0.8, deadlineMinutes)),
                TASKS,
                0);
    }

    private static Map<String, Long> lots(Auction auction, String budget, @Nullable Goal least) {
        return auction.award(Credits.parse(budget), least).orElseThrow().stream()
                .collect(Collectors.toMap(Tender.Lot::pool, Tender.Lot::tasks));
    }

    @Test
    void aPoolBidsForAsManyTasksAsItCouldPromise() {
        Offer offer = bidder("cheap", 4, "1", 1, 12).offer();
        assertThat(offer.capacity()).isEqualTo(40); // ten in a row, with a tenth for bad luck
        assertThat(offer.refusal()).contains("only in");
        assertThat(bidder("empty", 0, "1", 1, 12).offer().refusal()).contains("No agent");
    }

    @Test
    void leastCostFillsTheCheapestPoolsUpToTheDeadline() {
        assertThat(lots(auction(12), "1000", Goal.COST)).isEqualTo(Map.of("home", 20L, "cheap", 40L, "dear", 40L));
        assertThat(lots(auction(120), "1000", Goal.COST)).isEqualTo(Map.of("home", 100L));
    }

    @Test
    void leastTimeBuysAsMuchSpeedAsTheBudgetAllows() {
        Auction auction = auction(120);
        assertThat(lots(auction, "1000", Goal.TIME).get("dear")).isGreaterThan(80);
        assertThat(lots(auction, "200", Goal.TIME).get("dear")).isBetween(20L, 35L);
        assertThat(lots(auction, "0", Goal.TIME)).isEqualTo(Map.of("home", 100L));
    }

    @Test
    void withNoGoalItTakesFewPoolsUnlessTheBudgetIsTight() {
        assertThat(lots(auction(12), "1000", null)).isEqualTo(Map.of("home", 20L, "dear", 80L));
        assertThat(lots(auction(12), "240", null)).containsKey("cheap");
    }

    @Test
    void aRefusalNamesTheBestThatCouldBeHad() {
        Auction auction = auction(12);
        assertThat(auction.award(Credits.parse("239"), null)).isEmpty();
        assertThat(auction.refusal(Credits.parse("239"), 720_000))
                .contains("The least budget for that deadline is 240.", "earliest deadline within the budget");
        assertThat(auction(1).refusal(Credits.ZERO, 60_000)).contains("No pool", "With a budget of");
    }

    @Test
    void aBrokenPromiseCostsAPoolItsAwardsUntilItHasKeptSome() {
        Reputation trust = Reputation.STRANGER;
        assertThat(winner(trust)).containsOnlyKeys("cheap");
        trust = trust.after(false);
        assertThat(winner(trust)).containsOnlyKeys("other");
        for (int i = 0; i < 4; i++) {
            trust = trust.after(true);
        }
        assertThat(winner(trust)).containsOnlyKeys("cheap");
    }

    private static Map<String, Long> winner(Reputation trust) {
        List<Bidder> bidders =
                List.of(bidder("cheap", 4, "1", trust.score(), 120), bidder("other", 4, "1.2", 0.8, 120));
        return lots(new Auction(bidders, TASKS, 0), "1000", Goal.COST);
    }

    @Property(tries = 300, seed = "8")
    void aJobIsAwardedJustIfSomeSplitFits(@ForAll long seed, @ForAll Goal least) {
        Random random = new Random(seed);
        int tasks = 1 + random.nextInt(12);
        List<Bidder> bidders = IntStream.range(0, 3)
                .mapToObj(i -> new Bidder(
                        "pool" + i,
                        false,
                        0.01 + 0.99 * random.nextDouble(),
                        new Offer(
                                new Tariff(Credits.ZERO, new Credits(random.nextInt(10))),
                                1000,
                                1250,
                                random.nextInt(tasks + 1),
                                List.of(new Offer.Point(tasks, random.nextInt(100_000), 100_000)),
                                null,
                                null)))
                .toList();
        Credits budget = new Credits(random.nextInt(80));
        var award = new Auction(bidders, tasks, 0).award(budget, random.nextBoolean() ? least : null);

        assertThat(award.isPresent()).isEqualTo(fits(bidders, tasks, budget.millionths()));
        award.ifPresent(lots -> {
            assertThat(lots.stream().mapToLong(Tender.Lot::tasks).sum()).isEqualTo(tasks);
            assertThat(Auction.reserve(lots)).isLessThanOrEqualTo(budget);
            assertThat(lots)
                    .allMatch(lot -> bidders.stream()
                            .anyMatch(bidder -> bidder.pool().equals(lot.pool())
                                    && bidder.offer().capacity() >= lot.tasks()));
        });
    }

    private static boolean fits(List<Bidder> bidders, int tasks, long budget) {
        if (bidders.isEmpty()) {
            return tasks == 0 && budget >= 0;
        }
        Offer offer = bidders.getFirst().offer();
        return IntStream.rangeClosed(0, (int) Math.min(tasks, offer.capacity()))
                .anyMatch(taken -> fits(
                        bidders.subList(1, bidders.size()),
                        tasks - taken,
                        budget - taken * offer.reserve().millionths()));
    }
}
