package dev.dunlin.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.JobSpec;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class SweepTest {
    private static final JobSpec ECHO = JobSpec.command("echo");

    @Test
    void anArrayKeepsItsIndexes() {
        Sweep sweep = new Sweep(ECHO.array("0-10:5"));
        assertThat(sweep.names()).containsExactly("index");
        assertThat(sweep.tasks()).hasToString("0-10:5");
        assertThat(sweep.values(5, new byte[0])).containsExactly("5");
    }

    @Test
    void aPlainCommandIsTaskOne() {
        assertThat(new Sweep(ECHO).tasks()).hasToString("1");
    }

    @Property(seed = "1", tries = 200)
    void tasksComeInTheOrderOfNestedLoops(
            @ForAll("values") List<String> cells,
            @ForAll("values") List<String> outer,
            @ForAll("values") List<String> inner) {
        Sweep sweep = new Sweep(ECHO.table(
                        List.of("cell", "empty"),
                        cells.stream().map(cell -> List.of(cell, "")).toList())
                .param("z", outer)
                .param("a", inner));
        int task = 0;
        for (String cell : cells) {
            for (String z : outer) {
                for (String a : inner) {
                    task++;
                    assertThat(sweep.values(task, sweep.inputs().get(sweep.inputOf(task) - 1)))
                            .containsExactly(cell, "", z, a);
                }
            }
        }
        assertThat(sweep.tasks().size()).isEqualTo(task);
        assertThat(sweep.names()).containsExactly("cell", "empty", "z", "a");
    }

    @Provide
    Arbitrary<List<String>> values() {
        return Arbitraries.strings()
                .withChars("ab ,\né")
                .ofMaxLength(4)
                .list()
                .ofMinSize(1)
                .ofMaxSize(4);
    }

    @Test
    void arrayKeepsItsLeadingZeros() {
        Sweep sweep = new Sweep(JobSpec.command("true").array("008-1000"));
        assertThat(Stream.of(8, 99, 1000).flatMap(task -> sweep.values(task, new byte[0]).stream()))
                .containsExactly("008", "099", "1000");
    }
}
