package dev.dunlin.simulator.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.dunlin.api.DunlinException;
import dev.dunlin.simulator.Machine;
import dev.dunlin.simulator.Submission;
import dev.dunlin.simulator.Workload;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InputTest {
    private static final List<Machine> EIGHT = List.of(Machine.flat(8));
    private static final String TRACE = "; MaxNodes: 2\n; MaxProcs: 8\n"
            + line(3, 20, 500, 2, -1, 100) + line(2, 20, 30, 1, 4, -1) + line(1, 5, 10, 8, 8, 60)
            + line(4, 30, 0, 1, 1, 60) + line(5, 30, 10, -1, -1, 60) + line(6, 30, 10, 9, 9, 60);

    @TempDir
    Path folder;

    private static String line(int job, int submit, int run, int allocated, int requested, int time) {
        return "%d %d -1 %d %d -1 -1 %d %d -1 1 %d 1 -1 -1 -1 -1 -1\n"
                .formatted(job, submit, run, allocated, requested, time, 10 + job);
    }

    private Path file(String text) throws IOException {
        return Files.writeString(folder.resolve("input"), text);
    }

    private static void assertIsTheTrace(Path file) {
        Workload workload = Trace.read(file).workload(EIGHT, 100);
        assertThat(workload.skipped()).isEqualTo(3);
        assertThat(workload.jobs())
                .extracting(
                        Submission::atMillis,
                        job -> job.parts().getFirst().terms().task().user(),
                        job -> job.parts().getFirst().terms().task().needs().cpus(),
                        job -> job.parts().getFirst().runMillis()[0],
                        job -> job.parts().getFirst().terms().estimateMillis())
                .containsExactly(
                        tuple(5000L, "11", 8.0, 10_000L, 60_000L),
                        tuple(20_000L, "12", 4.0, 30_000L, 30_000L),
                        tuple(20_000L, "13", 2.0, 100_000L, 100_000L));
    }

    @Test
    void aTraceIsReadHoweverItWasSaved() throws IOException {
        assertIsTheTrace(file(TRACE));
        assertIsTheTrace(file("\uFEFF" + TRACE.replace("\n", "\r\n\r\n")));
        assertIsTheTrace(file(TRACE.replace(" ", "\t").replace("-1\n", "-1 {1,2} queue\n")));
        Path zipped = folder.resolve("zipped");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(zipped))) {
            out.write(TRACE.getBytes(UTF_8));
        }
        assertIsTheTrace(zipped);
        Files.write(zipped, Arrays.copyOf(Files.readAllBytes(zipped), 40));
        assertThatThrownBy(() -> Trace.read(zipped)).hasMessageStartingWith("Cannot read");
    }

    @Test
    void theHeaderGivesTheSizeAndTheLimitTakesTheEarliestJobs() throws IOException {
        Trace trace = Trace.read(file(TRACE));
        assertThat(trace.cpus()).hasValue(8);
        assertThat(trace.workload(EIGHT, 2).jobs())
                .map(job -> job.parts().getFirst().terms().task().user())
                .containsExactly("11", "12");
        assertThat(Trace.read(file(line(1, 0, 1, 1, 1, 1))).cpus()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "1 2 3 | but found 3",
                "1 0 0 NaN 1 0 0 1 9 0 0 0 0 0 0 0 0 0 | Field 4 (run time) is 'NaN'",
                "1 0 0 1,5 1 0 0 1 9 0 0 0 0 0 0 0 0 0 | not a number",
                "1 1e30 0 5 1 0 0 1 9 0 0 0 0 0 0 0 0 0 | too large",
                "1 0 0 5 1 0 0 1.5 9 0 0 0 0 0 0 0 0 0 | not a whole number"
            })
    void aBadLineIsNamed(String line, String cause) throws IOException {
        Path file = file("; a header\n" + line);
        assertThatThrownBy(() -> Trace.read(file))
                .isInstanceOf(DunlinException.class)
                .hasMessageContainingAll("input, line 2: ", cause);
    }

    @Test
    void aWideJobTakesTheFewestMachinesThatHoldEqualParts() throws IOException {
        List<Machine> machines = Machines.read(file("0\tbig\t1\t8\t2\t1024\n1 small 3 4 1 512\n"));
        assertThat(machines)
                .extracting(Machine::name, Machine::speed)
                .startsWith(tuple("big-1", 2.0), tuple("small-2", 1.0))
                .hasSize(4);
        assertThat(machines.getFirst().profile().resources().memoryBytes()).isEqualTo(1 << 20);
        Workload workload = Trace.read(
                        file(line(1, 0, 1, 8, 8, 1) + line(2, 0, 1, 10, 10, 1) + line(3, 0, 1, 17, 17, 1)))
                .workload(machines, 100);
        assertThat(workload.jobs())
                .extracting(
                        job -> job.parts().getFirst().terms().task().nodes(),
                        job -> job.parts().getFirst().terms().task().needs().cpus())
                .containsExactly(tuple(1, 8.0), tuple(3, 4.0));
        assertThat(workload.skipped()).isEqualTo(1);
    }

    @Test
    void agentsInJsonKeepTheirAttributesAndConditions() throws IOException {
        Machine machine = Machines.read(file("""
                [{"name": "a", "cpus": 2, "resources": {"gpu": 1}, "accept": "task.cpus < 2",
                  "facts": {"site": "lab", "speed": 1.5, "resources": {"gpu": 1}}}]
                """)).getFirst();
        assertThat(machine.facts()).isEqualTo(Map.of("site", "lab", "speed", 1.5));
        assertThat(machine.profile().accept()).isEqualTo("task.cpus < 2");
        assertThat(machine.profile().resources().amount("gpu")).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "0 a 1 4 0 1024 | line 1: A speed must",
                "0 a 1 4 | but found 4",
                "[] | no machines",
                "[{\"name\": | not a list of agents",
                "[{\"cpus\": 1}] | agent 1: It has no name",
                "[{\"name\": \"a\", \"cpus\": 1, \"accept\": \"1 +\"}] | agent 1: ",
                "[{\"name\": \"a\", \"cpus\": 1}, {\"name\": \"a\", \"cpus\": 1}] | agent 2: Two machines"
            })
    void aBadDescriptionOfMachinesIsRefused(String text, String cause) throws IOException {
        Path file = file(text);
        assertThatThrownBy(() -> Machines.read(file))
                .isInstanceOf(DunlinException.class)
                .hasMessageContaining(cause);
    }
}
