package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.protocol.wire.Json;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

class DryRunTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void stepsComeInOrderWithEachTasksCommand() throws IOException {
        sandbox.write("job.yaml", """
                steps:
                  last: {command: [echo, a b], after: first, when: always}
                  first: {command: [echo, "{index}"], array: "5,9"}
                """);
        assertThat(sandbox.run("submit", "-f", "job.yaml", "--dry-run", "--after", "3")
                        .succeeded()
                        .out())
                .isEqualTo("""
                        # after job 3
                        # first: 2 tasks
                        2\techo 5
                        3\techo 9
                        # last: 1 task; after first; when: always
                        1\techo 'a b'
                        """);
    }

    @Test
    void aSweepIsPrintedAsJsonAndDoesNotRun() throws IOException {
        sandbox.write("names.txt", "x\ny\n");
        JsonNode tasks = Json.MAPPER.readTree(
                sandbox.run("run --dry-run --json --each-line names.txt --param n=1,2 touch {}{n}".split(" "))
                        .succeeded()
                        .out());
        assertThat(tasks.findValues("command"))
                .map(command -> command.get(1).asString())
                .containsExactly("x1", "x2", "y1", "y2");
        assertThat(sandbox.work().resolve("x1")).doesNotExist();
    }
}
