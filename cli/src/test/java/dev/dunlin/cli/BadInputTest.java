package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Limits;
import java.io.IOException;
import java.io.RandomAccessFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BadInputTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private void refused(String cause, String line) {
        Running run = sandbox.run(line.split(" ")).exited(2);
        assertThat(run.out()).isEmpty();
        assertThat(run.err().lines())
                .singleElement()
                .asString()
                .startsWith("dunlin: ")
                .contains(cause)
                .doesNotContain("Exception");
    }

    @Test
    void eachMistakeGetsOneMessageAndSubmitsNothing() throws IOException {
        sandbox.write("short.csv", "a,b\n1,2\n3\n");
        try (RandomAccessFile sparse =
                new RandomAccessFile(sandbox.work().resolve("huge.txt").toFile(), "rw")) {
            sparse.setLength(Limits.REQUEST_BYTES + 1L);
        }
        sandbox.server();

        refused("Unknown option '--retrys'", "submit --retrys 2 -- true");
        refused("'9-1' ends before it starts", "submit --array 9-1 -- true");
        refused("short.csv, line 3", "submit --each-row short.csv -- echo {a} {b}");
        refused("Cannot read missing.txt", "run --each-line missing.txt -- echo {}");
        refused("limit of 100,000,000 tasks", "submit --array 1-2000000000 -- true");
        refused("huge.txt is over the limit of 256 MiB", "submit --each-line huge.txt -- echo {}");
        refused("'soon' is not a duration", "submit --time-limit soon -- true");
        refused("'512' needs a unit", "submit --memory 512 -- true");
        refused("no command", "run --array 1-3");

        assertThat(sandbox.json("jobs").toString()).isEqualTo("[]");
    }

    @Test
    void aPlaceholderWithoutAColumnIsPointedOut() throws IOException {
        sandbox.write("t.csv", "a\n1\n");
        Running run = sandbox.run("run", "--each-row", "t.csv", "--", "echo", "{a}", "{city}")
                .succeeded();
        assertThat(run.err()).contains("{city} is not a placeholder");
        assertThat(run.out()).isEqualTo("1 {city}\n");
    }
}
