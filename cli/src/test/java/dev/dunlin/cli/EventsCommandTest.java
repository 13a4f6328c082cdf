package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.EventFilter;
import dev.dunlin.api.EventKind;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.PoolEvent;
import dev.dunlin.api.Step;
import dev.dunlin.api.TaskState;
import dev.dunlin.client.Dunlin;
import dev.dunlin.client.Job;
import dev.dunlin.protocol.wire.Json;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EventsCommandTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void commandsTellOfARealJobAndItsAgent() throws IOException, GeneralSecurityException {
        sandbox.server();
        try (Receiver receiver = new Receiver()) {
            Running follower = sandbox.start("events", "--follow", "--after", "start");
            sandbox.run("webhooks", "allow", receiver.host()).succeeded();
            String secret = sandbox.run(
                            "webhooks", "add", receiver.url(), "--kind", "task.ended,job.finished", "--state", "failed")
                    .succeeded()
                    .out()
                    .strip();
            Running agent = sandbox.agent("a", "--cpus", "1");
            sandbox.finished(sandbox.submit(JobSpec.shell("exit 3"), Options.builder()));
            agent.process().destroy();

            List<String> lines =
                    follower.awaitOut("agent.stopped").out().lines().toList();
            assertThat(lines)
                    .map(line -> line.split(" {2,}", -1)[2])
                    .containsExactly(
                            "agent.joined",
                            "job.submitted",
                            "task.started",
                            "attempt.ended",
                            "task.ended",
                            "job.finished",
                            "agent.stopped");
            assertThat(lines.get(4)).contains("job 1, task 1, attempt 1, agent a, failed, cause exit");
            assertThat(sandbox.run(
                                    "events",
                                    "--json",
                                    "--job",
                                    "1",
                                    "--after",
                                    lines.get(3).split(" ", -1)[0])
                            .succeeded()
                            .out()
                            .lines())
                    .map(line -> Json.MAPPER.readValue(line, PoolEvent.class).kind())
                    .containsExactly(EventKind.TASK_ENDED, EventKind.JOB_FINISHED);

            Sandbox.await(() -> receiver.events().size() == 2);
            assertThat(receiver.events().getFirst().exitCode()).isEqualTo(3);
            assertThat(receiver.posts.getFirst().signedWith(secret)).isTrue();
            assertThat(sandbox.run("webhooks").succeeded().out())
                    .contains(receiver.url(), "task.ended, job.finished, failed", "LAG")
                    .doesNotContain(secret);
        }
    }

    @Test
    void anEngineHearsOfEachPauseMoveAndOutcomeOfAPipeline() throws IOException {
        sandbox.server();
        sandbox.agent("a", "--cpus", "1");
        Options here = Options.builder().directory(sandbox.work().toString()).build();
        try (Dunlin dunlin = sandbox.connect();
                Receiver receiver = new Receiver()) {
            dunlin.webhooks().allow(receiver.host());
            dunlin.webhooks().add(URI.create(receiver.url()), EventFilter.ALL);
            Job job = dunlin.submit(JobSpec.workflow(List.of(
                    JobSpec.shell(Sandbox.GATE + "; exit 3").options(here).as(Step.named("build")),
                    JobSpec.command("true")
                            .array("1-2")
                            .options(here)
                            .as(Step.named("ship").after("build")))));
            Sandbox.await(() -> job.status().counts().running() == 1);
            job.pause();
            job.resume("build");
            job.reschedule();
            Sandbox.await(() -> job.attempts(1).size() == 2);
            sandbox.write("go", "");
            Sandbox.await(() -> receiver.events().stream().anyMatch(event -> event.kind() == EventKind.JOB_FINISHED));

            assertThat(receiver.events())
                    .map(event -> Stream.of(event.kind(), event.step(), event.task(), event.state(), event.cause())
                            .filter(Objects::nonNull)
                            .map(Object::toString)
                            .collect(Collectors.joining(" ")))
                    .containsExactly(
                            "job.submitted",
                            "task.paused build 1 paused",
                            "task.paused ship 2 paused",
                            "task.paused ship 3 paused",
                            "task.resumed build 1",
                            "task.started build 1 running",
                            "attempt.ended build 1 waiting rescheduled",
                            "task.started build 1 running",
                            "attempt.ended build 1 failed exit",
                            "task.ended build 1 failed exit",
                            "task.ended ship 2 skipped",
                            "task.ended ship 3 skipped",
                            "job.finished failed");
            assertThat(receiver.events())
                    .filteredOn(event -> event.state() == TaskState.SKIPPED)
                    .map(PoolEvent::message)
                    .containsOnly("The step 'build' failed.");
        }
    }
}
