package dev.dunlin.simulator.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.Scheduling;
import dev.dunlin.core.policy.Policies;
import dev.dunlin.simulator.Machine;
import dev.dunlin.simulator.Schedule;
import dev.dunlin.simulator.Simulation;
import dev.dunlin.simulator.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WfFormatTest {
    private static final String WORKFLOW = """
            {"workflow": {
              "specification": {"tasks": [
                {"id": "a"}, {"id": "b"}, {"id": "x.1", "children": ["x:1"]}, {"id": "x:1"}, {"id": "z", "parents": ["x:1"]}]},
              "execution": {"tasks": [
                {"id": "a", "runtimeInSeconds": 5}, {"id": "b", "runtimeInSeconds": 5}, {"id": "x.1", "runtimeInSeconds": 1},
                {"id": "x:1", "runtimeInSeconds": 10}, {"id": "z", "runtimeInSeconds": 0}]}}}
            """;

    @TempDir
    Path folder;

    private Workload read(String text) throws IOException {
        return WfFormat.read(Files.writeString(folder.resolve("w.json"), text));
    }

    @Test
    void linksHoldAndTheCriticalPathGoesFirst() throws IOException {
        for (int cpus : new int[] {2, 8}) {
            Schedule schedule =
                    Simulation.run(read(WORKFLOW), List.of(Machine.flat(cpus)), Scheduling.DEFAULT, Policies.builtIn());
            assertThat(schedule.runs()).hasSize(5);
            assertThat(schedule.makespanMillis()).isEqualTo(11_001);
        }
    }

    @Test
    void mistakesAreNamed() {
        assertThatThrownBy(() -> read("{}")).hasMessageContaining("no workflow.specification.tasks");
        assertThatThrownBy(() -> read("{\n]")).hasMessageContaining("w.json, line 2");
        assertThatThrownBy(() -> read(WORKFLOW.replace("[\"x:1\"]", "[\"y\"]"))).hasMessageContaining("the id 'y'");
        assertThatThrownBy(() -> read(WORKFLOW.replace(": 10", ": -1"))).hasMessageContaining("0 or more");
        assertThatThrownBy(() -> read(WORKFLOW.replace("{\"id\": \"a\"}", "{\"id\": \"a\", \"parents\": [\"a\"]}")))
                .hasMessageContaining("'a' waits for itself");
    }
}
