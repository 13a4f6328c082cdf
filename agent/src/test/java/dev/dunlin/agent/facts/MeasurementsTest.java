package dev.dunlin.agent.facts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MeasurementsTest {
    @Test
    void aGaugeIgnoresWaveringAndFollowsMoves() {
        assertThat(DoubleStream.of(0.12, 0.13, 0.11, 0.24, 1.1, 0.9, 63, 0).map(new Gauge(0.25)::show))
                .containsExactly(0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 64.0, 0.0);
    }

    @Test
    void likeSpeedsGetTheSameGrade() {
        assertThat(DoubleStream.of(0.5, 0.92, 1.1, 1.2, 2.1).map(Speed::round))
                .containsExactly(0.5, 1.0, 1.0, 1.3, 2.0);
    }

    @Test
    void speedIsMeasuredOnlyIfNoneIsRemembered(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("speed"), "77\n");
        assertThat(Speed.remembered(file)).isEqualTo(77);

        Files.writeString(file, "damaged");
        double measured = Speed.remembered(file);
        assertThat(measured).isPositive();
        assertThat(file).hasContent(Double.toString(measured));
    }
}
