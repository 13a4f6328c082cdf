package dev.dunlin.core.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.dunlin.api.PerformanceModel;
import dev.dunlin.api.PerformanceModel.Part;
import dev.dunlin.api.PerformanceModel.Pattern;
import dev.dunlin.protocol.MessageSpeeds;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TermsTest {
    /** A small message takes 1 s and 1 s for each byte; a large one 3 s and half a second for each. */
    private static final Hardware SLOW = new Hardware(1, new MessageSpeeds(1e6, 1e9, 3e6, 0.5e9));

    private static double[] terms(Part part, boolean shared, double cpus) {
        return new Terms(new PerformanceModel("m", Map.of(), shared, List.of(part))).of(Map.of(), cpus, SLOW);
    }

    @ParameterizedTest
    @CsvSource({
        "exchange, 1, 0, 0",
        "exchange, 8, 2, 16",
        "reduction, 1, 0, 0",
        "reduction, 8, 3, 7",
        "broadcast, 9, 4, 8",
        "gather, 8, 7, 7",
        "all-to-all, 8, 7, 56"
    })
    void patternsCountTheirMessages(String pattern, int cpus, int inTurn, int inAll) {
        Part part = new Part("p", Pattern.parse(pattern), Map.of("work", "72"), Map.of("bytes", "10"));

        assertThat(terms(part, false, cpus))
                .containsExactly(new double[] {72.0 / cpus, inTurn, 10 * inTurn}, within(1e-9));
        assertThat(terms(part, true, cpus))
                .containsExactly(new double[] {72.0 / cpus, inAll, 10 * inAll}, within(1e-9));
    }

    @Test
    void largeMessagesHaveALineOfTheirOwn() {
        Part part = new Part("p", Pattern.GATHER, Map.of(), Map.of("bytes", "8K", "repeat", "2"));

        assertThat(terms(part, false, 2)).containsExactly(6, 8192);
    }

    @Test
    void piecesCannotBeSplit() {
        assertThat(terms(Part.of("p", Pattern.INDEPENDENT, "100").with("pieces", "10"), false, 4))
                .containsExactly(30);
        assertThat(terms(Part.of("p", Pattern.SERIAL, "100"), false, 4)).containsExactly(100);
    }

    @Test
    void aWavefrontTakesAsLongAsAPipelineThatIsPlayedThrough() {
        int blocks = 5;
        for (int across = 1; across <= 4; across++) {
            int down = 12 / across;
            int[][] done = new int[across + 1][down + 1];
            for (int block = 0; block < blocks; block++) {
                for (int x = 1; x <= across; x++) {
                    for (int y = 1; y <= down; y++) {
                        done[x][y] = 1 + Math.max(done[x][y], Math.max(done[x - 1][y], done[x][y - 1]));
                    }
                }
            }
            Part part = new Part(
                    "p", Pattern.WAVEFRONT, Map.of("work", "5 * cpus"), Map.of("blocks", "5", "down", "" + down));

            assertThat(terms(part, false, 12)[0]).isCloseTo(done[across][down], within(1e-9));
        }
    }

    @Test
    void aParameterReplacesANamedFormulaAndSpeedDividesWork() {
        Terms terms = new Terms(new PerformanceModel(
                "m", Map.of("steps", "2 * n"), false, List.of(Part.of("p", Pattern.SERIAL, "steps * n"))));

        assertThat(terms.inputs()).containsExactly("n");
        assertThat(terms.of(Map.of("n", 3.0), 1, SLOW)).containsExactly(18);
        assertThat(terms.of(Map.of("n", 3.0, "steps", 10.0), 1, Hardware.of(Map.of("speed", 2))))
                .containsExactly(15);
    }

    @Test
    void workMustBeANumberAndNotNegative() {
        for (String formula : List.of("1 - cpus", "1 / (cpus - 2)", "sqrt(-cpus)")) {
            assertThatThrownBy(() -> terms(Part.of("p", Pattern.SERIAL, formula), false, 2))
                    .hasMessageContaining("'work' of the part 'p' comes to");
        }
    }
}
