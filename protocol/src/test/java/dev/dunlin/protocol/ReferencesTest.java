package dev.dunlin.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Step;
import dev.dunlin.api.TaskFile;
import dev.dunlin.protocol.wire.Blobs;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReferencesTest {
    private static final Step AFTER_FIT = Step.named("use").after("fit");
    private static final List<String> AWKWARD = List.of("a b", "", "$(echo run)", "'\"`echo run`\\", "*", "{fit.x}");

    private static List<String> fill(JobSpec spec) {
        return new CommandTemplate(spec.as(AFTER_FIT)).fill(List.of(), reference -> AWKWARD);
    }

    private static String run(String script) throws IOException {
        Process shell = new ProcessBuilder(fill(JobSpec.shell(script)))
                .redirectErrorStream(true)
                .start();
        return new String(shell.getInputStream().readAllBytes(), UTF_8);
    }

    private static void submit(JobSpec fit, JobSpec use) {
        Submissions.check(JobSpec.workflow(List.of(fit.as(Step.named("fit")), use)));
    }

    @Test
    void aReferenceThatStandsAloneGivesOneArgumentForEachValue() {
        List<String> command = fill(JobSpec.command("sum", "{fit.x}", "{row.name}"));
        assertThat(command.subList(1, command.size() - 1)).isEqualTo(AWKWARD);
        assertThat(command).startsWith("sum").endsWith("{row.name}");
    }

    @Test
    void valuesStayDataInAScript() throws IOException {
        assertThat(run("printf '<%s>' {fit.x}")).isEqualTo("<" + String.join("><", AWKWARD) + ">");
        String joined = String.join(" ", AWKWARD);
        assertThat(run("printf '<%s>' \"{fit.x}\" '{fit.x}'")).isEqualTo("<" + joined + "><" + joined + ">");
        assertThat(run("cat <<END\n{fit.x}\nEND\n")).isEqualTo(joined + "\n");
    }

    @Test
    void aReferenceToAStepThatIsNotWaitedForIsRefused() {
        assertThatThrownBy(() -> submit(
                        JobSpec.command("true"), JobSpec.shell("echo {fit.x}").as(Step.named("use"))))
                .hasMessageContaining("uses {fit.x}, but does not wait for 'fit'");
    }

    @Test
    void severalValuesDoNotFitInAPartOfAnArgument() {
        JobSpec sweep = JobSpec.command("true").array("1-3");
        JobSpec use = JobSpec.command("use", "--x={fit.x}");
        assertThatThrownBy(() -> submit(sweep, use.as(AFTER_FIT))).hasMessageContaining("stands for 3 values");
        submit(JobSpec.command("true"), use.as(AFTER_FIT));
        submit(sweep, use.array("1-3").as(Step.named("use").afterEach("fit")));
        submit(sweep, JobSpec.command("use", "--x={fit.x:file}").as(AFTER_FIT));
    }

    @Test
    void readsLinesOfValues() {
        assertThat(TaskValues.parse("\uFEFFa=1\r\n\nb.c= x=é \nnone=\na=2".getBytes(UTF_8)))
                .containsExactly(Map.entry("a", "2"), Map.entry("b.c", " x=é "), Map.entry("none", ""));
        for (String line : List.of("word", "=1", "a b=1", "a=\0")) {
            assertThatThrownBy(() -> TaskValues.parse(("ok=1\n" + line).getBytes(UTF_8)))
                    .hasMessageStartingWith("Line 2 ");
        }
        assertThatThrownBy(() -> TaskValues.parse(new byte[] {'a', '=', (byte) 0xff}))
                .hasMessageContaining("UTF-8");
        assertThatThrownBy(() -> TaskValues.parse(new byte[Limits.VALUES_BYTES + 1]))
                .hasMessageContaining("limit");
    }

    @Test
    void productsSurviveEncodingAndTakeNoRoomWhenEmpty() {
        Products products = new Products(Map.of("a", "", "b", "é"), List.of(new TaskFile("x/y", Blobs.EMPTY, 5, true)));
        assertThat(Products.decode(products.encode())).isEqualTo(products);
        assertThat(Products.NONE.encode()).isEmpty();
        assertThat(Products.decode("{\"values\":{\"a\":null}}".getBytes(UTF_8))).isEqualTo(Products.NONE);
    }
}
