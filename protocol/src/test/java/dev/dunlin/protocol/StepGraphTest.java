package dev.dunlin.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Step;
import java.util.List;
import org.junit.jupiter.api.Test;

class StepGraphTest {
    private static JobSpec step(Step place) {
        return JobSpec.command("true").as(place);
    }

    private static void assertRefused(int position, String message, JobSpec... steps) {
        assertThatThrownBy(() -> Submissions.check(JobSpec.workflow(List.of(steps))))
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        StepGraph.Mistake.class,
                        mistake -> assertThat(mistake.position()).isEqualTo(position));
    }

    @Test
    void mistakesNameTheirStep() {
        JobSpec build = step(Step.named("build"));
        assertRefused(1, "Did you mean 'build'?", build, step(Step.named("ship").after("biuld")));
        assertRefused(1, "same name", build, build);
        assertRefused(
                1,
                "cannot be paired",
                build,
                step(Step.named("ship").afterEach("build")).array("1-2"));
        assertRefused(0, "no step that could fail", step(Step.named("alert").when(Step.When.FAILURE)));
        assertRefused(
                1,
                "In step 'ship': 'x' is not a range",
                build,
                step(Step.named("ship")).array("x"));
    }

    @Test
    void cycleIsSpeltOutWithoutTheStepsAroundIt() {
        assertRefused(
                1,
                "a after c after b after a.",
                step(Step.named("before")),
                step(Step.named("a").after("before", "c")),
                step(Step.named("b").after("a")),
                step(Step.named("c").after("b")),
                step(Step.named("later").after("c")));
    }

    @Test
    void tasksAreNumberedOnInTheOrderGivenAndKeepTheirIndexes() {
        List<JobSpec> ordered = new StepGraph(
                        List.of(
                                step(Step.named("late").after("early")).array("10-30:10"),
                                step(Step.named("early")).param("x", List.of("p", "q"))),
                        name -> 0)
                .byCriticalPath(1);

        assertThat(ordered)
                .map(spec -> spec.step().name() + " " + new Sweep(spec).tasks())
                .containsExactly("early 4-5", "late 1-3");
        assertThat(new Sweep(ordered.get(0)).values(5, new byte[0])).containsExactly("q");
        assertThat(new Sweep(ordered.get(1)).values(2, new byte[0])).containsExactly("20");
    }
}
