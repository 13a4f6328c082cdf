package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.Rule;
import dev.dunlin.api.Step;
import dev.dunlin.protocol.wire.Json;
import dev.dunlin.simulator.Workload;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

class SimulateTest {
    private static final String TRACE = """
            1 0 -1 100 3 -1 -1 3 100 -1 1 1 1 -1 -1 -1 -1 -1
            2 10 -1 50 4 -1 -1 4 50 -1 1 2 1 -1 -1 -1 -1 -1
            3 30 -1 70 1 -1 -1 1 70 -1 1 1 1 -1 -1 -1 -1 -1
            """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private JsonNode simulate(String line) {
        return Json.MAPPER.readTree(
                sandbox.run(("simulate --json " + line).split(" ")).succeeded().out());
    }

    @Test
    void policiesAreComparedOnATrace() throws IOException {
        sandbox.write("t.swf", TRACE);
        JsonNode both = simulate("t.swf --cpus 4 --policy fcfs,easy --report r.html");
        assertThat(both.findValuesAsString("policy")).containsExactly("fcfs", "easy");
        assertThat(both.get(0).get("meanWaitSeconds").asDouble()).isEqualTo(70);
        assertThat(both.get(1).get("meanWaitSeconds").asDouble()).isEqualTo(30);
        assertThat(both.get(1).propertyNames())
                .contains("jobs", "maxWaitSeconds", "meanBoundedSlowdown", "utilization", "predictionAccuracy");
        assertThat(sandbox.work().resolve("r.html")).content().contains("Simulation of t.swf", "<svg");
        assertThat(sandbox.run("simulate", "t.swf", "--cpus", "4", "--policy", "easy")
                        .succeeded()
                        .out())
                .containsPattern("easy +30s +1m30s");
        assertThat(sandbox.run("simulate", "t.swf").exited(2).err()).contains("Give --cpus or --machines");
    }

    @Test
    @Tag("long")
    void historyIsReplayedWithThePoolsRulesOnItsOwnAgentsOrOthers() throws IOException {
        sandbox.server();
        sandbox.agent("a", "--cpus", "1");
        sandbox.finished(sandbox.submit("--array", "1-3", "--", "sleep", "0.05"));
        JsonNode own = simulate("--history");
        assertThat(own.get("tasks").asInt()).isEqualTo(3);
        assertThat(own.get("maxWaitSeconds").asDouble()).isGreaterThan(0.09);
        assertThat(simulate("--history --cpus 3").get("maxWaitSeconds").asDouble())
                .isZero();

        sandbox.write("agents.json", sandbox.run("agents", "--json").succeeded().out());
        assertThat(simulate("--history --machines agents.json")).isEqualTo(own);
        sandbox.api().scheduling().setRule(new Rule("elsewhere", "true", "agent.name != 'a'"));
        assertThat(simulate("--history").get("unfinished").asInt()).isEqualTo(3);
    }

    @Test
    void historyKeepsTheLinksOfStepsAndJobs() throws IOException {
        sandbox.server();
        sandbox.agent("a", "--cpus", "2");
        String first = sandbox.submit(
                JobSpec.workflow(List.of(
                        JobSpec.command("echo", "{}").each(List.of("x", "y")).as(Step.named("make")),
                        JobSpec.command("true")
                                .as(Step.named("alert").after("make").when(Step.When.FAILURE)),
                        JobSpec.command("true")
                                .as(Step.named("tidy").after("alert").when(Step.When.ALWAYS)))),
                Options.builder());
        String second =
                sandbox.submit(JobSpec.command("true"), Options.builder().after(Long.parseLong(first)));
        sandbox.finished(second);

        Workload past = PoolHistory.read(sandbox.api(), 2).workload();
        assertThat(past.jobs().getLast().after()).containsExactly(1L);
        JsonNode replay = simulate("--history --cpus 8");
        assertThat(replay.get("tasks").asInt()).isEqualTo(4);
        assertThat(replay.get("skipped").asInt()).isEqualTo(1);
        assertThat(replay.get("maxWaitSeconds").asDouble()).isPositive();
    }
}
