package dev.dunlin.core.components;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.core.components.Problem.Bid;
import dev.dunlin.core.components.Problem.Flow;
import dev.dunlin.core.components.Problem.Part;
import dev.dunlin.core.components.Problem.Site;
import dev.dunlin.core.components.Problem.Stage;
import dev.dunlin.core.components.Problem.Way;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlannerTest {
    private static final List<Stage> TWO_IN_SERIES =
            List.of(new Stage(List.of(0), List.of()), new Stage(List.of(1), List.of(0)));
    private static final List<Stage> TWO_TOGETHER = List.of(new Stage(List.of(0, 1), List.of()));

    /** A transfer between any two takes 10 ms, and one more for each byte. */
    private static List<Site> sites(double... cpus) {
        return IntStream.range(0, cpus.length)
                .mapToObj(from -> new Site(
                        cpus[from],
                        IntStream.range(0, cpus.length)
                                .mapToObj(to -> to == from ? Way.FREE : new Way(10, 1))
                                .toList()))
                .toList();
    }

    /** @param millis on each site; negative where it may not run */
    private static Part part(double cpus, double... millis) {
        return new Part(
                cpus,
                IntStream.range(0, millis.length)
                        .filter(site -> millis[site] >= 0)
                        .mapToObj(site -> new Bid(site, 0, millis[site]))
                        .toList());
    }

    private static Planner.Placement plan(Problem problem) {
        return Planner.plan(problem).orElseThrow().chosen();
    }

    private static List<Integer> where(Planner.Placement placement) {
        return placement.parts().stream().map(Planner.Placed::site).toList();
    }

    @Test
    void aJobSplitsOnlyWhileItsDataCostsLessThanItGains() {
        List<Part> parts = List.of(part(1, 1000, 3000), part(1, 2000, 1000));

        Planner.Placement light = plan(new Problem(sites(4, 4), parts, TWO_IN_SERIES, List.of(new Flow(0, 1, 500))));
        Planner.Placement heavy = plan(new Problem(sites(4, 4), parts, TWO_IN_SERIES, List.of(new Flow(0, 1, 1500))));

        assertThat(light.parts())
                .containsExactly(new Planner.Placed(0, 0, 0, 1000), new Planner.Placed(1, 1000, 510, 1000));
        assertThat(light.millis()).isEqualTo(2510);
        assertThat(where(heavy)).containsExactly(0, 0);
    }

    @Test
    void aTinyGainDoesNotTakeAJobFromHome() {
        List<Part> parts = List.of(part(1, 1000, 995), part(1, 1000, 995));
        assertThat(where(plan(new Problem(sites(4, 4), parts, TWO_IN_SERIES, List.of()))))
                .containsExactly(0, 0);
    }

    @Test
    void aQueueDrivesAJobAway() {
        Part part = new Part(1, List.of(new Bid(0, 5000, 1000), new Bid(1, 0, 2000)));
        assertThat(where(plan(new Problem(sites(4, 4), List.of(part, part), TWO_IN_SERIES, List.of()))))
                .containsExactly(1, 1);
    }

    @Test
    void aFixedPartDrawsThoseThatTakeItsData() {
        List<Part> parts = List.of(part(1, -1, -1, 100), part(1, 100, 100, 900));
        assertThat(where(plan(new Problem(sites(4, 4, 4), parts, TWO_IN_SERIES, List.of(new Flow(0, 1, 5000))))))
                .containsExactly(2, 2);
    }

    @Test
    void partsThatRunTogetherMustFitAtOnceAndTakeAsLongAsTheSlowest() {
        List<Part> parts = List.of(part(3, 100, 400), part(3, 200, 300));
        List<Flow> flows = List.of(new Flow(0, 1, 1000));

        assertThat(plan(new Problem(sites(6, 4), parts, TWO_TOGETHER, flows)).millis())
                .isEqualTo(200);
        assertThat(plan(new Problem(sites(4, 4), parts, TWO_TOGETHER, flows)).millis())
                .isEqualTo(1310);
        assertThat(Planner.plan(new Problem(sites(4, 2), parts, TWO_TOGETHER, flows)))
                .isEmpty();
    }

    @Test
    void branchesThatEachFillAPoolSpreadOut() {
        List<Stage> apart = List.of(new Stage(List.of(0), List.of()), new Stage(List.of(1), List.of()));
        List<Part> parts = List.of(part(40, 1000, 1200), part(40, 1000, 1500));
        assertThat(where(plan(new Problem(sites(4, 4), parts, apart, List.of()))))
                .containsExactly(1, 0);
    }

    @Test
    void itFindsTheBestOfAllPlacementsOfSmallJobsAndAlwaysTheSame() {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            List<Part> parts = new ArrayList<>();
            List<Flow> flows = new ArrayList<>();
            for (int part = 0; part < 5; part++) {
                parts.add(
                        part(1 + random.nextInt(3), random.doubles(4, 100, 2000).toArray()));
                flows.add(new Flow(random.nextInt(part + 1), part, random.nextInt(800)));
            }
            Problem problem = new Problem(
                    sites(random.doubles(4, 3, 7).toArray()),
                    parts,
                    List.of(
                            new Stage(List.of(0), List.of()),
                            new Stage(List.of(1, 2, 3), List.of(0)),
                            new Stage(List.of(4), List.of(1))),
                    flows.subList(1, 5));
            Costs costs = new Costs(problem);
            double best = Double.POSITIVE_INFINITY;
            for (int code = 0; code < 1 << 10; code++) {
                costs.time(new int[] {code & 3, code >> 2 & 3, code >> 4 & 3, code >> 6 & 3, code >> 8});
                best = costs.excess == 0 ? Math.min(best, costs.millis) : best;
            }
            Planner.Placement placement = plan(problem);
            assertThat(placement.millis()).as("seed %d", seed).isBetween(best, best * 1.011);
            if (seed == 0) {
                assertThat(plan(problem)).isEqualTo(placement);
            }
        }
    }
}
