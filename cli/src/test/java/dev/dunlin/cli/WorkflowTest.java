package dev.dunlin.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.Counts;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.JobState;
import dev.dunlin.api.Options;
import dev.dunlin.api.Step;
import dev.dunlin.client.Dunlin;
import dev.dunlin.client.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WorkflowTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void brokenChainOfJobsIsRevivedByOneRetryAndLateDependentsFollowTheOldOutcome() throws IOException {
        sandbox.server();
        sandbox.agent("a");
        try (Dunlin dunlin = sandbox.connect()) {
            Job a = dunlin.submit(JobSpec.command("test", "-e", sandbox.work() + "/repaired"));
            Job b = dunlin.submit(after(a));
            Job c = dunlin.submit(after(b));
            assertThat(sandbox.run("wait", "" + c.id()).exited(1).err())
                    .contains("1 skipped", "Job 1 did not succeed.");
            assertThat(dunlin.submit(after(a)).completion().join().skipped()).isEqualTo(1);
            assertThat(sandbox.run("retry", "" + b.id()).err()).contains("Job 1 did not succeed.");

            sandbox.write("repaired", "");
            assertThat(a.retry()).isEqualTo(1);
            assertThat(c.completion().join().succeeded()).isEqualTo(1);
            assertThat(dunlin.submit(after(c)).completion().join().succeeded()).isEqualTo(1);
            assertThatThrownBy(() -> dunlin.submit(JobSpec.command("true")
                            .options(Options.builder().after(99).build())))
                    .hasMessageContaining("no job 99");
        }
    }

    private static JobSpec after(Job upstream) {
        return JobSpec.command("true")
                .options(Options.builder().after(upstream.id()).build());
    }

    @Test
    void workflowSurvivesARestartAndTakesMoreSteps() throws IOException {
        Running server = sandbox.server();
        sandbox.agent("a", "--cpus", "2");
        Path gate = sandbox.work().resolve("gate");
        try (Dunlin dunlin = sandbox.connect()) {
            Job job = dunlin.submit(JobSpec.workflow(List.of(
                            JobSpec.shell("echo $DUNLIN_JOB $DUNLIN_STEP {}; seq 2000")
                                    .each(List.of("x", "y"))
                                    .as(Step.named("second").afterEach("first")),
                            JobSpec.shell("until [ -e " + gate + " ]; do sleep 0.05; done; echo {index}")
                                    .array("10-11")
                                    .as(Step.named("first")),
                            JobSpec.command("false")
                                    .as(Step.named("alert").after("second").when(Step.When.FAILURE))))
                    .options(Options.builder().open(true).build()));
            Sandbox.await(() -> job.status().counts().running() == 2);
            job.setPriority(5);
            server.kill();
            sandbox.server();
            Files.createFile(gate);

            assertThat(job.completion().join()).isEqualTo(new Counts(0, 0, 4, 0, 0, 1, 0));
            assertThat(job.status().state()).isEqualTo(JobState.SUCCEEDED);
            assertThat(job.tasks()
                            .map(task ->
                                    task.task() + task.step() + task.values().values()))
                    .containsExactly("1second[x]", "2second[y]", "3first[10]", "4first[11]", "5alert[]");
            assertThat(new String(job.stdout(2), UTF_8))
                    .startsWith(job.id() + " second y\n")
                    .endsWith("\n2000\n");
            assertThat(sandbox.run("logs", "" + job.id(), "first").succeeded().out())
                    .isEqualTo("10\n11\n");
            assertThat(job.retry()).isZero();

            job.add(JobSpec.command("echo", "more").as(Step.named("more").after("second")));
            assertThat(job.completion().join().succeeded()).isEqualTo(5);
            assertThat(sandbox.run("steps", "" + job.id()).succeeded().out())
                    .contains("each of first", "(on failure)")
                    .containsPattern("more +6 +1 succeeded +second");
            assertThatThrownBy(() -> job.add(JobSpec.command("true").as(Step.named("more"))))
                    .hasMessageContaining("same name");
        }
    }

    @Test
    void jobFileRunsOnTheEmbeddedPool() throws IOException {
        sandbox.write("job.yaml", """
         steps:
           make:
             params: {word: [one, two]}
             shell: echo {word} > {word}.txt
           gather:
             after: [make]
             command: [cat, one.txt, two.txt]
         """);
        assertThat(sandbox.run("run", "-f", "job.yaml").succeeded().out()).isEqualTo("one\ntwo\n");
        assertThat(sandbox.run("status", "1").succeeded().out()).containsPattern("gather +3 +1 succeeded +make");
    }
}
