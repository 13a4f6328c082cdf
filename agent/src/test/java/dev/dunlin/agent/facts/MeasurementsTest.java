package dev.dunlin.agent.facts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.dunlin.protocol.MessageSpeeds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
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
    void messageTimesBecomeTwoLines() {
        double[] micros = {5 + 8 * 0.001, 5 + 4096 * 0.001, 20 + 16_384 * 0.0002, 20 + 262_144 * 0.0002};

        assertThat(Messages.lines(micros)).containsExactly(new double[] {5, 1, 20, 0.2}, within(1e-9));
    }

    @Test
    void messagesAreMeasuredOnceAndNotBeforeTheAgentHasJoined(@TempDir Path folder) {
        MachineFacts machine = new MachineFacts(folder);
        assertThat(machine.read()).doesNotContainKey("messageMicros");

        Map<String, Object> later = machine.read();

        assertThat(later)
                .containsKeys(MessageSpeeds.FACTS.toArray(String[]::new))
                .hasSizeLessThanOrEqualTo(MachineFacts.COUNT);
        assertThat(MessageSpeeds.of(new MachineFacts(folder).read())).isEqualTo(MessageSpeeds.of(later));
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
