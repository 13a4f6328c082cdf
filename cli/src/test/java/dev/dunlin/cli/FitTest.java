package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.dunlin.api.DunlinException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class FitTest {
    private static final String MODEL = "parts:\n  all:\n    pattern: independent\n    work: n * n\n";
    private static final String RUNS = "n,cpus,seconds\n1,1,3\n2,2,6\n4,3,16\n";

    @TempDir
    Path folder;

    private FitCommand.Report fit(String model, String runs, String... options) throws IOException {
        String[] arguments = new String[options.length + 2];
        arguments[0] = Files.writeString(folder.resolve("m.yaml"), model).toString();
        arguments[1] = Files.writeString(folder.resolve("runs.csv"), runs).toString();
        System.arraycopy(options, 0, arguments, 2, options.length);
        return CommandLine.populateCommand(new FitCommand(), arguments).report();
    }

    /** A Sweep3D that is played through block by block, on a grid of 2 by {@code down}. */
    private static double sweepSeconds(int size, int down) {
        double block = 2e-7 * size * size / (2 * down) * 10 * 3;
        double[][] done = new double[2][down];
        for (int octant = 0; octant < 8; octant++) {
            for (int i = 0; i < 2 * size / 10; i++) {
                double[][] front = new double[3][down + 1];
                for (int x = 0; x < 2; x++) {
                    for (int y = 0; y < down; y++) {
                        int column = octant < 4 ? x : 1 - x;
                        int row = octant % 4 < 2 ? y : down - 1 - y;
                        done[column][row] =
                                block + Math.max(done[column][row], Math.max(front[x][y + 1], front[x + 1][y]));
                        front[x + 1][y + 1] = done[column][row];
                    }
                }
            }
        }
        return 0.05 + 12 * done[0][0];
    }

    @Test
    void theExamplePredictsASweepOfASizeThatItHasNotSeen() throws IOException {
        Random random = new Random(1);
        StringBuilder runs = new StringBuilder("note,size,cpus,seconds\n");
        for (int size = 10; size <= 50; size += 10) {
            for (int down = 2; down <= 5; down++) {
                runs.append("x," + size + "," + 2 * down + ","
                        + sweepSeconds(size, down) * (1 + random.nextGaussian() / 200) + "\n");
            }
        }

        var report = fit(
                Files.readString(Path.of("../examples/sweep3d.yaml")),
                runs.toString(),
                "--param",
                "size=80",
                "--cpus",
                "14");

        assertThat(report.meanError()).isBetween(0.001, 0.01);
        assertThat(report.predictions().getFirst().seconds()).isCloseTo(sweepSeconds(80, 7), withinPercentage(3));
    }

    @Test
    void aTableMaySayHowFastEachMachineWas() throws IOException {
        String runs = "\uFEFFN;CPUs;Speed;Seconds\r\n1;1;2;1,5\r\n2;2;0,5;12\r\n";

        var report =
                fit(MODEL, runs, "--decimal-comma", "POINT", "--param", "n=10", "--param", "speed=3", "--cpus", "1-2");

        assertThat(report.worstError()).isLessThan(1e-6);
        assertThat(report.predictions())
                .extracting(each -> Math.round(each.seconds()))
                .containsExactly(100L, 50L);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "parts | part | line 1: Unknown key 'part'. Did you mean 'parts'?",
                "independent | parallel | line 3: 'parallel' is not a pattern",
                "independent | reduction | line 2: The part 'all' needs 'bytes'",
                "work | wrok | The pattern independent has no 'wrok'",
                "n * n | n ^ 2 | line 4: The formula 'work' has a mistake at column 3",
                "n * n | n * m | uses 'm', and",
                "n * n | n - 2 | run 1: The formula 'work' of the part 'all' comes to -1",
                "seconds | time | needs a column 'seconds'",
                "2,2,6 | 2,2,0 | run 2: 'seconds' must be above 0",
                "2,2,6 | 2,,6 | run 2: 'cpus' must be a number"
            })
    void mistakesAreNamed(String good, String bad, String message) {
        assertThatThrownBy(() -> fit(MODEL.replace(good, bad), RUNS.replace(good, bad)))
                .isInstanceOf(DunlinException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aPredictionNeedsEveryParameterAndNoOther() {
        assertThatThrownBy(() -> fit(MODEL, RUNS, "--cpus", "2")).hasMessageContaining("needs --param n=VALUE");
        assertThatThrownBy(() -> fit(MODEL, RUNS, "--param", "sped=2")).hasMessageContaining("Did you mean 'speed'?");
    }
}
