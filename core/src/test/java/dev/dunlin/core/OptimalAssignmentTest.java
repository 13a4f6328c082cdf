package dev.dunlin.core;

import static dev.dunlin.core.TestPool.HOUR;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.protocol.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.assertj.core.data.Offset;

/** Compares one round on an empty pool with the best of all possible assignments. */
class OptimalAssignmentTest {
    private static final int JOBS = 4;

    /** @param seats the agent of each job's tasks */
    private record Assignment(List<List<Integer>> seats) {
        int started(int job) {
            return seats.get(job).size();
        }
    }

    private final TestPool pool = TestPool.simulated();

    @Property(seed = "1", tries = 500)
    void aRoundStartsTheMostTasksByPriorityAndThenHasTheHighestUtility(@ForAll long seed) {
        new OptimalAssignmentTest().compare(new Random(seed));
    }

    private void compare(Random random) {
        int agents = 2 + random.nextInt(3);
        boolean agentsChoose = random.nextBoolean();
        int[] room = random.ints(agents, 1, 3).toArray();
        int[] sizes = random.ints(JOBS, 1, 3).toArray();
        int[] priorities = random.ints(JOBS, 0, 3).toArray();
        // What each side thinks of the other; a task's negative value rules the agent out.
        int[][] ofTask = Stream.generate(() -> random.ints(agents, -2, 4).toArray())
                .limit(JOBS)
                .toArray(int[][]::new);
        int[][] ofAgent = Stream.generate(
                        () -> random.ints(JOBS, 0, agentsChoose ? 4 : 1).toArray())
                .limit(agents)
                .toArray(int[][]::new);
        for (int agent = 0; agent < agents; agent++) {
            Map<String, Object> facts = new HashMap<>(
                    Map.of("likes", IntStream.of(ofAgent[agent]).boxed().toList()));
            for (int job = 0; job < JOBS; job++) {
                facts.put("for" + job, ofTask[job][agent]);
            }
            pool.agent(
                    "" + agent,
                    Resources.of(room[agent], 0, Map.of()),
                    facts,
                    null,
                    agentsChoose ? "agent.likes[int(task.timeLimit) - 1]" : null);
        }
        for (int job = 0; job < JOBS; job++) {
            pool.submit(
                    sizes[job],
                    HOUR,
                    task().priority(priorities[job])
                            .timeLimit(Duration.ofSeconds(job + 1))
                            .require("agent.for" + job + " >= 0")
                            .prefer("agent.for" + job));
        }
        pool.settle();
        Assignment actual = new Assignment(pool.jobs().stream()
                .map(job -> pool.runningOn(job).stream().map(Integer::valueOf).toList())
                .toList());

        // Earlier places count for more than all later ones together. Only agents' preferences choose within a
        // priority.
        ToLongFunction<Assignment> started = assignment -> IntStream.range(0, JOBS)
                .mapToLong(job -> (long) assignment.started(job)
                        << (4 * (priorities[job] * JOBS + (agentsChoose ? 0 : JOBS - 1 - job))))
                .sum();
        // An agent's scale covers the jobs that compete: those of a priority at which anything starts.
        IntPredicate competes = job -> IntStream.range(0, JOBS)
                .anyMatch(other -> priorities[other] == priorities[job] && actual.started(other) > 0);
        ToDoubleFunction<Assignment> utility = assignment -> IntStream.range(0, JOBS)
                .mapToDouble(job -> assignment.seats().get(job).stream()
                        .mapToDouble(agent -> scaled(ofTask[job][agent], IntStream.of(ofTask[job]))
                                + scaled(
                                        ofAgent[agent][job],
                                        IntStream.range(0, JOBS)
                                                .filter(competes)
                                                .filter(rival -> ofTask[rival][agent] >= 0)
                                                .map(rival -> ofAgent[agent][rival])))
                        .sum())
                .sum();

        List<Assignment> all = new ArrayList<>();
        enumerate(Stream.<List<Integer>>generate(ArrayList::new).limit(JOBS).toList(), 0, 0, sizes, room, ofTask, all);
        long most = all.stream().mapToLong(started).max().orElseThrow();
        assertThat(started.applyAsLong(actual)).isEqualTo(most);
        assertThat(utility.applyAsDouble(actual))
                .isCloseTo(
                        all.stream()
                                .filter(each -> started.applyAsLong(each) == most)
                                .mapToDouble(utility)
                                .max()
                                .orElseThrow(),
                        Offset.offset(1e-6));
    }

    private static double scaled(int preference, IntStream candidates) {
        int best = candidates.max().orElseThrow();
        return preference == best ? 50 : 50.0 * preference / best;
    }

    private static void enumerate(
            List<List<Integer>> seats,
            int job,
            int firstAgent,
            int[] sizes,
            int[] room,
            int[][] ofTask,
            List<Assignment> all) {
        if (job == JOBS) {
            all.add(new Assignment(seats.stream().map(List::copyOf).toList()));
            return;
        }
        enumerate(seats, job + 1, 0, sizes, room, ofTask, all);
        for (int agent = firstAgent; agent < room.length && seats.get(job).size() < sizes[job]; agent++) {
            if (room[agent] > 0 && ofTask[job][agent] >= 0) {
                room[agent]--;
                seats.get(job).add(agent);
                enumerate(seats, job, agent, sizes, room, ofTask, all);
                seats.get(job).removeLast();
                room[agent]++;
            }
        }
    }
}
