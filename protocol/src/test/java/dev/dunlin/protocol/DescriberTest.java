package dev.dunlin.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.JavaCode;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Options;
import dev.dunlin.api.RemoteCallable;
import dev.dunlin.api.RemoteFunction;
import dev.dunlin.api.Staging;
import dev.dunlin.api.TaskFile;
import dev.dunlin.protocol.wire.Values;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DescriberTest {
    private static final byte[] NONE = {};

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            gzip -9 f1 => gzip
            /usr/bin/python3.12 -u ./jobs/a.py data.csv => python3.12 a.py
            python -m pytest tests => python pytest
            python -c 'x = 1' => python -c x = 1
            java -Xmx2G -cp lib.jar org.Main 5 => java org.Main
            OMP=4 nice -n 5 timeout 10m mpirun -np 8 ./solve in => solve
            cd /work && make -j 4 test 2>&1 | tee "a log" => make test; tee
            git -C repo gc => git gc
            uv run python b.py => uv run python b.py
            bash -ec 'sleep 1; sleep 2' => sleep
            bash build.sh # the whole; of it => bash build.sh
            for i in 1 2; do render $i >out; done => render
            cd there => sh
            """)
    void aKindIsTheProgramWithItsScriptOrSubcommand(String script, String kind) {
        assertThat(Describer.kind(JobSpec.shell(script))).isEqualTo(kind);
    }

    @Test
    void numbersAreNamedByTheirOptionsAndPlaceholders() {
        JobSpec spec = JobSpec.shell(
                        "solve --size={n} -j4 --steps 1e3 depth=2K 7 v1.2 2024-01-01 -t -0.5 {index} 2>log")
                .param("n", List.of("200"))
                .array("3-3");

        assertThat(new Describer(spec).of(3, NONE).parameters())
                .isEqualTo(Map.of(
                        "n", 200.0, "index", 3.0, "size", 200.0, "j", 4.0, "steps", 1000.0, "depth", 2048.0, "arg1",
                        7.0, "t", -0.5, "arg2", 3.0));
        assertThat(new Describer(spec).of(3, NONE, Map.of("n", "5", "j", "8")).parameters())
                .containsAllEntriesOf(Map.of("n", 5.0, "size", 5.0, "j", 8.0));
    }

    @Test
    void aRowCanSayWhatItsTaskRunsAndWhichFileItGets() {
        Staging files = Staging.NONE
                .withIn("{}")
                .withFiles(List.of(
                        new TaskFile("a.py", "0".repeat(64), 10, false),
                        new TaskFile("b.py", "1".repeat(64), 20, false)));
        JobSpec spec = JobSpec.command("python", "{}").each(List.of("a.py", "b.py"));
        spec = spec.options(spec.options().withStaging(files));

        assertThat(Describer.differsByTask(Describer.kind(spec))).isTrue();
        assertThat(new Describer(spec).of(2, "b.py".getBytes(UTF_8)))
                .isEqualTo(new Description("python b.py", 20, Map.of()));
    }

    private record Sum() implements RemoteCallable<Integer> {
        @Override
        public Integer call() {
            return 1;
        }
    }

    private static Description ofJava(@Nullable Object function, Object input) throws IOException {
        JavaCode code = new JavaCode(List.of(), function == null ? null : Values.write(function, type -> {}));
        return new Describer(JobSpec.java(code, List.of(), Options.DEFAULTS)).of(1, Values.write(input, type -> {}));
    }

    @Test
    void eachJavaFunctionIsAKind() throws IOException {
        int size = Integer.parseInt("40");
        List<String> held = new ArrayList<>();
        List<Description> tasks = List.of(
                ofJava(null, (RemoteCallable<Integer>) () -> size),
                ofJava((RemoteFunction<Long, Long>) n -> n * n, 12L),
                ofJava(null, (RemoteCallable<Integer>) () -> held.size()),
                ofJava(null, (RemoteCallable<Boolean>) () -> held.isEmpty()),
                ofJava(null, new Sum()));

        assertThat(tasks)
                .map(Description::kind)
                .doesNotHaveDuplicates()
                .allMatch(kind -> kind.contains("DescriberTest"));
        assertThat(tasks.get(0).parameters()).isEqualTo(Map.of("arg1", 40.0));
        assertThat(tasks.get(1).parameters()).isEqualTo(Map.of("value", 12.0));
    }

    @Test
    void anyTextOrBytesAreDescribedWithinTheLimits() {
        List<String> pieces = List.of(
                "sh -c ",
                "python ",
                "-c ",
                "env ",
                "uv run ",
                "'",
                "\"",
                "\\",
                "#",
                "\n",
                ";",
                ">",
                " ",
                "-",
                "=",
                "{}",
                "1",
                "e9",
                "--x ",
                "\ud83d",
                "\0",
                "y".repeat(90),
                " 1 2 3 4 5 6 7 8 9 ");
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            String script =
                    random.ints(12, 0, pieces.size()).mapToObj(pieces::get).collect(Collectors.joining());
            byte[] input = new byte[random.nextInt(14)];
            for (int i = 0; i < input.length; i++) {
                input[i] = (byte) (random.nextInt(12) - 1);
            }
            for (Description described : List.of(
                    new Describer(JobSpec.shell(script).each(List.of("3"))).of(1, new byte[] {'3'}),
                    new Describer(JobSpec.java(new JavaCode(List.of(), null), List.of(), Options.DEFAULTS))
                            .of(1, input))) {
                assertThat(described.kind())
                        .hasSizeLessThanOrEqualTo(Limits.KIND_CHARS)
                        .doesNotContain("\0", "\n");
                assertThat(described.parameters()).hasSizeLessThanOrEqualTo(Limits.LEARNT_PARAMETERS);
            }
        }
    }
}
