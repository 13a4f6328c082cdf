package dev.dunlin.protocol.types;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.task.Parameter;
import dev.dunlin.api.task.TaskType;
import dev.dunlin.api.task.TypeCall;
import dev.dunlin.protocol.CommandTemplate;
import dev.dunlin.protocol.wire.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TypeCallsTest {
    private static TaskType version(String version) {
        return new TaskType(
                "fit",
                version,
                "",
                List.of(
                        new Parameter("n", Parameter.Kind.INTEGER, List.of(), null, ""),
                        new Parameter("rate", Parameter.Kind.NUMBER, List.of(), "0.5", "")),
                List.of(),
                false,
                "Fit",
                "hash");
    }

    private static JobSpec bind(JobSpec work) {
        List<TaskType> catalogue = Stream.concat(BuiltInType.all().stream(), Stream.of(version("1.10"), version("1.9")))
                .toList();
        return TypeCalls.bind(work, catalogue);
    }

    private static JobSpec fit(String n) {
        return JobSpec.type("fit", Map.of("n", n));
    }

    @Test
    void takesTheHighestVersionAndTheDefaults() {
        JobSpec bound = bind(fit("3"));

        assertThat(bound.command()).containsExactly("fit@1.10", "n=3", "rate=0.5");
        assertThat(bind(bound)).isEqualTo(bound);
        assertThat(Json.MAPPER.readValue(Json.MAPPER.writeValueAsString(bound), JobSpec.class))
                .isEqualTo(bound);
        assertThat(bind(JobSpec.type("fit@1.9", Map.of("n", "3"))).type().name())
                .isEqualTo("fit@1.9");
    }

    @Test
    void checksEachValueOfASweep() {
        assertThat(bind(fit("{index}0").array("1-9:2")).command()).contains("n={index}0");
        assertThatThrownBy(() -> bind(fit("{a}").param("b", List.of("y")).param("a", List.of("1", "x"))))
                .hasMessage("'n' must be a whole number, not 'x'.");
        assertThatThrownBy(() -> bind(fit("{}{a}").each(List.of("1", "2.")).param("a", List.of("1", "2"))))
                .hasMessageContaining("not '2.1'");
        assertThatThrownBy(() -> bind(fit("{index}000000000000000000").array("1-10")))
                .hasMessageContaining("not '10000");
        assertThatThrownBy(() -> bind(fit("{other}").array("1-2"))).hasMessageContaining("not '{other}'");
    }

    @Test
    void refusesWhatTheTypeDoesNotDeclare() {
        assertThatThrownBy(() -> bind(JobSpec.type("fit", Map.of()))).hasMessageContaining("needs the parameter 'n'");
        assertThatThrownBy(() -> bind(JobSpec.type("ant", Map.of("properties", "1"))))
                .hasMessageContaining("properties.KEY");
        assertThatThrownBy(() -> bind(JobSpec.type("scrip", Map.of()))).hasMessageContaining("script");
        assertThatThrownBy(() -> bind(JobSpec.type("command", Map.of("program", "p", "arguments", "a 'b"))))
                .hasMessageContaining("not closed");
    }

    @Test
    void aCallerCannotSayWhatATypeIs() {
        TaskType forged = new TaskType("fit", "1.9", "", List.of(), List.of(), true, "Other", "another's jar");
        TypeCall call = new TypeCall("fit@1.9", Map.of("n", "1"), forged);

        assertThat(bind(fit("1").bound(call, call.words(), false)).usedBlobs()).containsExactly("hash");
        assertThatThrownBy(() -> bind(fit("1").bound(call, List.of("rm"), false)))
                .hasMessageContaining("no command");
    }

    @Test
    void builtInTypesBecomeCommandsInWhichValuesStayWhole() {
        JobSpec command = bind(JobSpec.type("command", Map.of("program", "p", "arguments", " {} --x='a \"b' ''"))
                .each(List.of("c d")));

        assertThat(new CommandTemplate(command).fill(List.of("c d"))).containsExactly("p", "c d", "--x=a \"b", "");
        assertThat(bind(JobSpec.type("script", Map.of("script", "a | b"))).shell())
                .isTrue();
        assertThat(bind(JobSpec.type("java", Map.of("main", "M", "options", "-ea", "arguments", "1 2")))
                        .command())
                .containsExactly("java", "-ea", "-cp", ".", "M", "1", "2");
    }
}
