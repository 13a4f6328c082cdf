package dev.dunlin.server.providers;

import static dev.dunlin.api.ProviderSpec.command;
import static dev.dunlin.api.ProviderSpec.slurm;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.ProviderSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SpecsTest {
    @Test
    void aDefinitionThatCannotWorkIsRefusedWithItsCause() {
        Map<String, ProviderSpec.Builder> cases = Map.ofEntries(
                Map.entry("needs a cap", slurm()),
                Map.entry("'--array=1-9' cannot be used", slurm("--array=1-9").max(1)),
                Map.entry("'--arr=1-9' cannot be used", slurm("--arr=1-9").max(1)),
                Map.entry("'--export' cannot be used", slurm("--export", "NONE").max(1)),
                Map.entry("'-N4' cannot be used", slurm("-N4").max(1)),
                Map.entry("not for a Slurm", slurm().max(1).stop("true")),
                Map.entry("needs a start", command(" ").max(1)),
                Map.entry("NUL", command("a\0").max(1)),
                Map.entry("over the limit", command("a".repeat(100_000)).max(1)),
                Map.entry("needs a list of hosts", command("ssh {host}").max(1)),
                Map.entry("is not a host", command("ssh {host}").hosts(List.of("-v"))),
                Map.entry("named twice", command("sh").hosts(List.of("a", "a"))),
                Map.entry(
                        "higher than the number",
                        command("sh").hosts(List.of("a")).max(2)),
                Map.entry("built-in fact", command("sh").max(1).attribute("cpus=3")),
                Map.entry("times must be", command("sh").max(1).idle(Duration.ofSeconds(-1))),
                Map.entry("absolute path", command("sh").max(1).logs("here")));

        cases.forEach((cause, spec) -> assertThatThrownBy(() -> Specs.check("a", spec.build()))
                .isInstanceOf(DunlinException.class)
                .hasMessageContaining(cause));
        assertThatThrownBy(() -> Specs.check("../a", command("sh").max(1).build()))
                .hasMessageContaining("not a provider's name");
    }
}
