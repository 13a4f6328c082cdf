package dev.dunlin.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.Options;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The real server and agent logic under faults, on a virtual clock. The {@link Referee} holds the invariants. */
class FaultSimulationTest {
    private static final long SECOND = 1000;
    private static final long HOUR = 3600 * SECOND;

    static {
        System.setProperty("org.slf4j.simpleLogger.log.dev.dunlin.server.links.AgentLinks", "warn");
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // for long runs; each story ends by its own clock
    void theInvariantsHoldInEveryStory() {
        long first = Long.getLong("faults.from", 1);
        List<String> failures = LongStream.range(first, first + Long.getLong("faults.seeds", 300))
                .parallel()
                .boxed()
                .flatMap(FaultSimulationTest::failure)
                .toList();
        assertThat(failures)
                .as("replay one with -Dfaults.from=SEED -Dfaults.seeds=1 -Dfaults.trace=true")
                .isEmpty();
    }

    private static Stream<String> failure(long seed) {
        try {
            Story.tell(seed);
            return Stream.empty();
        } catch (IOException | RuntimeException | AssertionError e) {
            String failure =
                    "seed " + seed + ": " + e + (e instanceof AssertionError ? "" : " at " + e.getStackTrace()[0]);
            System.err.println(failure);
            return Stream.of(failure);
        }
    }

    private static Behaviour takes(int millis) {
        return new Behaviour(
                millis, 1000, 1, true, Options.builder().user("ann").build());
    }

    /** A story in which every agent runs tasks of 30 seconds or more. */
    private static Story busy(long leaseMillis) throws IOException {
        Story story = new Story(1, leaseMillis);
        story.submit(12, takes(30_000));
        story.world.run(SECOND);
        return story;
    }

    private static void assertNoneLost(Story story) {
        assertThat(story.finish()).isNotEmpty().allMatch(attempt -> attempt.cause() == null);
    }

    @Test
    void anHourWithoutTheServerLosesNoWork() throws IOException {
        try (Story story = busy(3 * SECOND)) {
            story.server().crash();
            story.world.run(HOUR);
            assertThat(story.agents()).noneMatch(SimulatedAgent::running);
            assertNoneLost(story);
        }
    }

    @Test
    void aShorterLeaseHonoursTheLongerOneThroughFurtherRestarts() throws IOException {
        try (Story story = busy(20 * SECOND)) {
            story.agents().getFirst().stall(12 * SECOND, true, true);
            story.restartServer(3 * SECOND, 0);
            story.world.run(SECOND);
            story.restartServer(3 * SECOND, 0);
            assertNoneLost(story);
        }
    }

    @Test
    void stepsOfTheServersClockShortenNoLease() throws IOException {
        try (Story story = busy(8 * SECOND)) {
            story.agents().getFirst().stall(3 * SECOND, true, true);
            for (int step = 0; step < 3; step++) {
                story.server().stepClock(4 * SECOND);
                story.world.run(600);
            }
            assertNoneLost(story);
        }
    }

    @Test
    void aNamesakeWaitsOutTheLeaseOfAnAgentThatMayStillRun() throws IOException {
        try (Story story = busy(20 * SECOND)) {
            story.replaceByNamesake(0, HOUR);
            story.world.run(15 * SECOND);
            assertThat(story.agents().getFirst().running()).isFalse();
            assertThat(story.finish()).map(Attempt::cause).contains(Cause.LOST);
        }
    }

    @Test
    void restartedAgentsHandInWhatTheyFinished() throws IOException {
        try (Story story = new Story(1, 60 * SECOND)) {
            story.submit(6, takes(2000));
            story.world.run(SECOND);
            story.server().crash();
            story.world.run(5 * SECOND);
            story.agents().forEach(SimulatedAgent::crash);
            story.world.run(SECOND);
            assertNoneLost(story);
        }
    }

    @Test
    void aHelloThatWasOvertakenTakesNoTasksBack() throws IOException {
        try (Story story = new Story(1, 60 * SECOND)) {
            story.agents().forEach(agent -> agent.delayHellos(SECOND));
            story.submit(60, takes(500));
            for (int round = 0; round < 10; round++) {
                story.world.run(500);
                story.agents().forEach(agent -> agent.delayHellos(100));
            }
            assertNoneLost(story);
        }
    }

    @Test
    void aBackOffEndsOnTimeUnderAServerWhoseClockIsBehind() throws IOException {
        try (Story story = new Story(1, 3 * SECOND)) {
            Options options = Options.builder().user("ann").retries(1).on("a").build();
            story.submit(1, new Behaviour(10, 1, 1, false, options));
            story.world.run(300);
            story.restartServer(3 * SECOND, -HOUR);
            assertThat(story.finish()).map(Attempt::cause).containsExactly(Cause.EXIT, null);
        }
    }

    @Test
    void aReopenedJobIsArchivedAgainByAServerWhoseClockIsBehind() throws IOException {
        try (Story story = new Story(1, 3 * SECOND)) {
            story.submit(1, takes(10));
            story.world.run(SECOND);
            story.restartServer(3 * SECOND, -HOUR);
            story.retry(1);
            assertNoneLost(story);
        }
    }
}
