package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.AgentAction;
import dev.dunlin.api.AgentSelection;
import dev.dunlin.api.AgentState;
import dev.dunlin.api.AgentStatus;
import dev.dunlin.api.AgentTask;
import dev.dunlin.api.AuditEntry;
import dev.dunlin.api.Credential;
import dev.dunlin.api.Explanation;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.LogLine;
import dev.dunlin.api.Options;
import dev.dunlin.api.Role;
import dev.dunlin.api.TaskState;
import dev.dunlin.api.TaskStatus;
import dev.dunlin.client.Dunlin;
import dev.dunlin.client.RemoteAgent;
import dev.dunlin.client.http.AgentsApi;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Orders, diaries and hours, with real agents. */
class AgentLifeTest {
    private static final String TICKING = "echo $$ >pid.$DUNLIN_TASK; " + Sandbox.GATE;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private AgentStatus status(String agent) {
        return sandbox.api().agentControl().status(agent);
    }

    private void awaitState(String agent, AgentState state) {
        Sandbox.await(() -> status(agent).state() == state);
    }

    private List<String> log(String agent) {
        return sandbox.api().agentControl().log(agent, 0).stream()
                .map(LogLine::text)
                .toList();
    }

    @Test
    void anAgentIsPausedDrainedStoppedAndShutDown() throws IOException {
        Running server = sandbox.server();
        Running agent = sandbox.agent("a", "--cpus", "2", "--attr", "site=lab");
        try (Dunlin dunlin = sandbox.connect()) {
            RemoteAgent remote = dunlin.agent("a");
            String job = sandbox.submit(JobSpec.command("sh", "-c", TICKING), Options.builder());
            Path javaPid = sandbox.work().resolve("pid.java");
            String pidFile = javaPid.toString();
            String gate = sandbox.work().resolve("java.go").toString();
            long submittedNanos = System.nanoTime();
            var function = dunlin.submit(() -> {
                Files.writeString(Path.of(pidFile), ProcessHandle.current().pid() + "\n");
                while (!Files.exists(Path.of(gate))) {
                    Thread.sleep(20);
                }
                return "done";
            });
            List<Watched> processes = List.of(Watched.in(sandbox, "pid.1"), Watched.in(sandbox, "pid.java"));
            Sandbox.await(() -> remote.tasks().size() == 2);

            assertThat(sandbox.json("agents", "pause", "--where", "agent.site == 'lab' && agent.state == 'busy'")
                            .toString())
                    .isEqualTo("[{\"name\":\"a\",\"state\":\"paused\"}]");
            processes.forEach(Watched::awaitSuspended);
            long suspendedNanos = System.nanoTime();
            assertThat(remote.tasks()).map(AgentTask::state).containsOnly(TaskState.PAUSED);

            server.kill();
            sandbox.server();
            awaitState("a", AgentState.PAUSED);
            Sandbox.await(() -> log("a").stream().anyMatch(line -> line.contains("It was paused by")));
            assertThat(processes).allMatch(Watched::suspended);

            long pauseNanos = System.nanoTime() - suspendedNanos;
            assertThat(remote.act(AgentAction.DRAIN)).isEqualTo(AgentState.DRAINING);
            processes.forEach(Watched::awaitRunning);
            sandbox.write("java.go", "");
            assertThat(function.join()).isEqualTo("done");
            long mostMicros = (System.nanoTime() - submittedNanos - pauseNanos / 2) / 1000;
            assertThat(dunlin.job(dunlin.jobs(1).getFirst().id()).attempts(1))
                    .as("the function's time, which leaves out its pause")
                    .singleElement()
                    .matches(attempt -> attempt.durationMicros() < mostMicros);

            assertThat(sandbox.run("agents", "stop", "a", "--wait").succeeded().out())
                    .contains("stopped");
            assertThat(sandbox.api().explain(Long.parseLong(job)).obstacles())
                    .map(Explanation.Obstacle::kind)
                    .containsExactly("resting");
            sandbox.write("go", "");
            remote.act(AgentAction.RESUME);
            assertThat(sandbox.finished(job))
                    .singleElement()
                    .extracting(TaskStatus::state, TaskStatus::attempts)
                    .containsExactly(TaskState.SUCCEEDED, 2);

            Sandbox.await(() -> !remote.load(0).isEmpty());
            assertThat(remote.load(0)).allMatch(sample -> sample.memory() > 0);
            dunlin.administration().act(AgentAction.SHUTDOWN, AgentSelection.ALL);
            agent.succeeded();
            assertThat(remote.status())
                    .extracting(AgentStatus::state, AgentStatus::connected, AgentStatus::order)
                    .containsExactly(AgentState.STOPPED, false, null);
            assertThat(sandbox.run("agents", "log", "a").succeeded().out())
                    .contains("Joined the pool as a", "It was shut down by");
        }
    }

    @Test
    void onlyItsOwnerAndAdministratorsControlAnAgent() {
        try (InProcessServer pool = new InProcessServer(sandbox.work().resolve("server"))) {
            String ann = pool.user("ann", Role.USER);
            String bob = pool.user("bob", Role.USER);
            Running agent = sandbox.agent(
                    "anns",
                    "--join",
                    pool.server.endpoint().address().toString(),
                    "--token",
                    pool.invitation(ann, null));
            pool.agent(bob, "bobs", null);
            AgentsApi asAnn = pool.as(ann).agentControl();
            AgentsApi asBob = pool.as(bob).agentControl();

            assertThat(asBob.act(AgentAction.PAUSE, AgentSelection.ALL)).isEmpty();
            assertThatThrownBy(() -> asBob.act(AgentAction.PAUSE, AgentSelection.named("anns")))
                    .hasMessageContaining("not yours");
            assertThatThrownBy(() -> asBob.log("anns", 0)).hasMessageContaining("not yours");
            assertThatThrownBy(() -> asAnn.act(AgentAction.PAUSE, AgentSelection.named("anns", "ans")))
                    .hasMessageContaining("Did you mean 'anns'");
            assertThatThrownBy(() -> asAnn.list("task.cpus > 1")).hasMessageContaining("cannot read 'task'");
            assertThat(pool.call(ann, "POST", "/api/agents/pause", "{}").body())
                    .contains("either by 'names' or by 'where'");
            assertThat(asBob.list("agent.owner == 'ann'"))
                    .map(AgentStatus::state)
                    .containsExactly(AgentState.AVAILABLE);

            assertThat(pool.call(ann, "POST", "/api/agents/anns/pause", "").body())
                    .contains("\"paused\"");
            assertThat(pool.owner().accounts().audit(Long.MAX_VALUE, 1))
                    .map(AuditEntry::user)
                    .containsExactly("ann");
            pool.owner().agentControl().act(AgentAction.REMOVE, AgentSelection.named("anns", "bobs"));
            assertThat(agent.succeeded().err()).contains("It was removed").doesNotContain("keeps trying");
            Sandbox.await(() -> asAnn.list(null).isEmpty());
            assertThat(pool.owner().accounts().credentials())
                    .noneMatch(credential -> credential.kind() == Credential.Kind.AGENT);
        }
    }

    @Test
    void sigtermHandsATaskBackWithoutWaitingForAnothersGrace() throws IOException {
        sandbox.server();
        Running agent = sandbox.agent("a", "--cpus", "2");
        sandbox.submit(
                JobSpec.command("sh", "-c", "trap '' TERM; echo >stubborn; " + Sandbox.GATE),
                Options.builder().grace(Duration.ofHours(1)));
        String job = sandbox.submit(JobSpec.command("sh", "-c", TICKING), Options.builder());
        sandbox.awaitLines("stubborn", 1);
        Sandbox.await(() -> sandbox.counts(job).running() == 1);

        agent.process().destroy();
        Sandbox.await(() -> sandbox.counts(job).waiting() == 1);
        assertThat(status("a"))
                .extracting(AgentStatus::state, AgentStatus::running)
                .containsExactly(AgentState.DRAINING, 1);
        sandbox.write("go", "");
        agent.succeeded();
    }

    @Test
    @Tag("long")
    void anAgentKeepsTheHoursOfItsOwnZoneAndEndsAtItsEndDate() {
        sandbox.server();
        ZonedDateTime there = ZonedDateTime.now(ZoneId.of("Asia/Kathmandu"));
        DateTimeFormatter clock = DateTimeFormatter.ofPattern("HH:mm");
        sandbox.agent(
                Map.of("TZ", "Asia/Kathmandu"),
                "closed",
                "--hours",
                clock.format(there.plusHours(2)) + "-" + clock.format(there.plusHours(3)));
        AgentStatus closed = status("closed");
        assertThat(closed.state()).isEqualTo(AgentState.PAUSED);
        assertThat(closed.opensAtMillis()).isEqualTo(there.plusHours(2).toEpochSecond() / 60 * 60_000);

        String job = sandbox.submit(JobSpec.command("true"), Options.builder().estimate(Duration.ofHours(2)));
        sandbox.start("agent", "--name", "brief", "--until", "2s").succeeded().awaitErr("reached its end date");
        assertThat(sandbox.api().explain(Long.parseLong(job)).summary()).contains("expected to take 2h");
        assertThat(sandbox.counts(job).waiting()).isEqualTo(1);
    }
}
