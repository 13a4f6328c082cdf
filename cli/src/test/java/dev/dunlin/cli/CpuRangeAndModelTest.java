package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.PerformanceModel;
import dev.dunlin.api.PerformanceModel.Part;
import dev.dunlin.api.PerformanceModel.Pattern;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CpuRangeAndModelTest {
    @RegisterExtension
    static final SharedPool POOL = new SharedPool();

    private final Sandbox sandbox = POOL.sandbox();

    private String firstOutput(String job) {
        sandbox.finished(job);
        return sandbox.output(job, 1).strip();
    }

    @Test
    void aTaskLearnsItsCountAndTheNextTriesAnother() {
        JobSpec spec = JobSpec.shell("echo '{cpus}' $DUNLIN_CPUS");

        assertThat(firstOutput(sandbox.submit(spec, Options.builder().cpuRange(1, 16))))
                .isEqualTo("2 2");
        assertThat(firstOutput(sandbox.submit(spec, Options.builder().cpuRange(1, 16))))
                .isEqualTo("1 1");
        assertThat(firstOutput(sandbox.submit(spec, Options.builder().cpus(0.5))))
                .isEqualTo("{cpus} 1");
    }

    @Test
    void aStepOfAJobFileHasARangeAndAModel() throws IOException {
        sandbox.write("m.yaml", "parts: {all: {pattern: independent, work: n * n}}");
        sandbox.write("job.yaml", """
                steps:
                  solve: {command: [printf, "%s:%s", "{n}", "-j{cpus}"], params: {n: [7]}, cpus: 1-4, model: m.yaml}
                """);

        assertThat(sandbox.run("run", "-f", "job.yaml").succeeded().out()).contains("7:-j2");
    }

    @Test
    void predictTakesARangeToo() {
        assertThat(sandbox.run("predict", "--cpus", "2-4,9", "--estimate", "1m", "--", "solve")
                        .succeeded()
                        .out()
                        .lines())
                .filteredOn(line -> line.contains("estimate"))
                .hasSize(4);
    }

    @Test
    void aJobMustGiveWhatItsModelUses() {
        PerformanceModel model = PerformanceModel.of("m", Part.of("all", Pattern.SERIAL, "size * 2"));

        assertThatThrownBy(() -> sandbox.submit(
                        JobSpec.command("true").param("sizes", List.of("1")),
                        Options.builder().model(model)))
                .hasMessageContaining("The model uses 'size'")
                .hasMessageContaining("Did you mean 'sizes'?");
        assertThat(sandbox.finished(sandbox.submit(
                        JobSpec.command("true", "--size", "3"),
                        Options.builder().model(model))))
                .hasSize(1);
    }
}
