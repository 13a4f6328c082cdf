package dev.dunlin.simulator.input;

import static dev.dunlin.simulator.Submission.NOT_RUN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.Scheduling;
import dev.dunlin.api.Step;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.core.policy.Policies;
import dev.dunlin.simulator.Machine;
import dev.dunlin.simulator.Simulation;
import dev.dunlin.simulator.Submission;
import dev.dunlin.simulator.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;

class PastWorkflowTest {
    private static final JobSpec WORK =
            JobSpec.command("work").options(Options.builder().user("ann").build());

    private final PastWorkflow past = new PastWorkflow();

    private void step(Step step, long... runMillis) {
        past.add(WORK.as(step), runMillis);
    }

    private static List<String> replay(Submission... jobs) {
        return Simulation.run(
                        new Workload(List.of(jobs), 0),
                        List.of(Machine.flat(8)),
                        Scheduling.DEFAULT,
                        Policies.builtIn())
                .runs()
                .stream()
                .map(run -> run.startMillis() + "-" + run.endMillis())
                .toList();
    }

    @Test
    void tasksKeepTheirCounterpartsWhenSomeDidNotRun() {
        step(Step.named("use").afterEach("make"), NOT_RUN, 1, 2);
        step(Step.named("make"), 100, 20, 30);
        assertThat(replay(past.submission(0).orElseThrow())).containsExactly("0-20", "20-21", "0-30", "30-32", "0-100");
    }

    @Test
    void aStepThatDidNotRunIsReplacedByWhatItWaitedFor() {
        step(Step.named("test"), 50);
        step(Step.named("publish").after("test"), NOT_RUN);
        step(Step.named("announce").afterEach("publish"), NOT_RUN);
        step(Step.named("alert").after("announce").when(Step.When.FAILURE), 5);
        assertThat(replay(past.submission(0).orElseThrow())).containsExactly("0-50", "50-55");
    }

    @Test
    void aJobWaitsForAnotherOnlyWhileThatRuns() {
        step(Step.named("only"), 50);
        assertThat(replay(
                        past.submission(0).orElseThrow(),
                        new Submission(10, JobTerms.of(WORK), new long[] {5}).after(List.of(1L)),
                        new Submission(70, JobTerms.of(WORK), new long[] {5}).after(List.of(1L, 2L))))
                .containsExactly("0-50", "50-55", "70-75");
    }

    @Test
    void aWorkflowOfWhichNothingRanIsLeftOut() {
        step(Step.named("only"), NOT_RUN);
        assertThat(past.submission(0)).isEmpty();
    }
}
