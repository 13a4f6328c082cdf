package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

class RefiningStudyTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    @Tag("long")
    void theExampleFindsTheOptimumInTheEmbeddedPool() throws IOException {
        for (String name : List.of("study.yaml", "model", "refine")) {
            Files.copy(
                    Sandbox.ROOT.resolve("examples/refine").resolve(name),
                    sandbox.work().resolve(name),
                    StandardCopyOption.COPY_ATTRIBUTES);
        }
        assertThat(sandbox.run("run", "-f", "study.yaml").succeeded().out()).startsWith("The minimum is 2.000");

        JsonNode best =
                sandbox.json("results", "1", "--step", "refine-4").get(0).get("results");
        assertThat(Double.parseDouble(best.get("x").asString())).isBetween(1.36, 1.38);
        assertThat(Double.parseDouble(best.get("y").asString())).isBetween(-0.62, -0.60);
    }
}
