package dev.dunlin.api.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Limits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskHarnessTest {
    private static final String BASE = "t.version=1\nt.class=T\n";

    private final TaskHarness harness = new TaskHarness(
            read(
                    BASE
                            + "t.pausable=true\nt.parameter.n=integer\nt.parameter.n.default=3\nt.parameter.tags=map\nt.output.sum=integer"));
    private final List<String> heard = new CopyOnWriteArrayList<>();

    private static TaskType read(String descriptor) {
        try {
            return Descriptor.read(new ByteArrayInputStream(descriptor.getBytes(UTF_8)), null)
                    .get(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Task hooked(Task body) {
        return (Task) java.lang.reflect.Proxy.newProxyInstance(
                Task.class.getClassLoader(), new Class<?>[] {Task.class}, (self, method, arguments) -> {
                    heard.add(method.getName());
                    if (method.getName().equals("run")) {
                        body.run((TaskContext) arguments[0]);
                    }
                    return null;
                });
    }

    public static final class Square implements Task {
        @Override
        public void run(TaskContext context) {
            context.output("square", context.integer("n") * context.integer("n"));
        }
    }

    @Test
    void findsATypeByItsClassAndChecksItsParameters() throws IOException {
        TaskHarness square = TaskHarness.of(Square.class).set("n", 7);

        assertThat(square.run(new Square()).ending()).isEqualTo(TaskRun.Ending.SUCCEEDED);
        assertThat(square.outputs()).isEqualTo(Map.of("square", "49"));
        assertThatThrownBy(() -> square.set("n", "seven").run(new Square())).hasMessageContaining("a whole number");
        assertThatThrownBy(() -> TaskHarness.of(Task.class)).hasMessageContaining("on the class path declares");
    }

    @Test
    void runsWithDefaultsAndKeepsWhatTheTaskReports() {
        TaskRun.Outcome outcome = harness.set("tags.a.b", "x").run(hooked(context -> {
            context.log(context.attempt() + " " + context.map("tags"));
            context.progress(0.5, "half");
            context.output("sum", context.integer("n") + 1);
        }));

        assertThat(outcome.ending()).isEqualTo(TaskRun.Ending.SUCCEEDED);
        assertThat(heard).containsExactly("onStart", "run", "onCompletion");
        assertThat(harness.outputs()).isEqualTo(Map.of("sum", "4"));
        assertThat(harness.log()).containsExactly("1 {a.b=x}");
        assertThat(harness.progress().orElseThrow()).hasToString("50% half");
    }

    @Test
    void failsOnAnOutputThatIsMissingUnknownOrWrong() {
        assertThat(harness.run(hooked(context -> {})).error()).hasMessage("It has not set its output 'sum'.");
        assertThat(heard).endsWith("onError");
        assertThat(harness.run(context -> context.output("total", 1)).error())
                .hasMessageContaining("has no output 'total'");
        assertThat(harness.run(context -> context.output("sum", 1.5)).error()).hasMessageContaining("a whole number");
        assertThat(harness.run(context -> context.saveCheckpoint(new byte[Limits.CHECKPOINT_BYTES + 1]))
                        .error())
                .hasMessageContaining("The checkpoint");
    }

    @Test
    void reschedulingKeepsTheCheckpointAndIsBounded() {
        Task restless = hooked(context -> {
            context.saveCheckpoint(new byte[context.checkpoint().orElse(new byte[0]).length + 1]);
            context.reschedule("not here");
        });
        for (int i = 1; i < Limits.SELF_RESCHEDULED_ATTEMPTS; i++) {
            assertThat(harness.run(restless).ending()).isEqualTo(TaskRun.Ending.RESCHEDULED);
        }

        assertThat(heard).endsWith("run", "onReschedule");
        assertThat(harness.run(restless).ending()).isEqualTo(TaskRun.Ending.FAILED);
        assertThat(harness.checkpoint().orElseThrow()).hasSize(Limits.SELF_RESCHEDULED_ATTEMPTS);
    }

    @Test
    void pausesResumesAndMovesByHook() throws InterruptedException {
        CountDownLatch running = new CountDownLatch(1);
        CompletableFuture<TaskRun.Outcome> outcome = harness.start(hooked(context -> {
            running.countDown();
            new CountDownLatch(1).await();
        }));
        running.await();
        harness.pause();
        harness.pause();
        harness.resume();
        harness.reschedule();

        assertThat(outcome.join().ending()).isEqualTo(TaskRun.Ending.STOPPED);
        assertThat(heard).containsExactly("onStart", "run", "onPause", "onResume", "onReschedule", "onStop");
    }

    @Test
    void anOutputIsOneLineAndAllTogetherAreBounded() {
        TaskHarness texts = new TaskHarness(read("\uFEFF" + BASE + "t.output.a=text\r\nt.output.b=text\r\n"));
        String half = "x".repeat(Limits.VALUES_BYTES / 2);

        assertThat(texts.run(context -> context.output("a", "1\nb=2")).error()).hasMessageContaining("one line");
        assertThat(texts.run(context -> Stream.of("a", "a", "b").forEach(name -> context.output(name, half)))
                        .error())
                .hasMessageContaining("over the limit");
        assertThat(texts.outputs()).containsOnlyKeys("a");
    }

    @Test
    void aStopReachesATaskThatIsStillStarting() throws InterruptedException {
        CountDownLatch starting = new CountDownLatch(1);
        CompletableFuture<TaskRun.Outcome> outcome = harness.start(new Task() {
            @Override
            public void onStart(TaskContext context) throws InterruptedException {
                starting.countDown();
                new CountDownLatch(1).await();
            }

            @Override
            public void run(TaskContext context) {
                heard.add("run");
            }
        });
        starting.await();
        harness.stop();

        assertThat(outcome.join().ending()).isEqualTo(TaskRun.Ending.STOPPED);
        assertThat(heard).isEmpty();
    }

    @Test
    void refusesToPauseATypeThatDoesNotSupportIt() {
        TaskHarness plain = new TaskHarness(read(BASE));
        plain.run(context -> {});
        assertThatThrownBy(plain::pause).hasMessage("The type t@1 does not support pausing.");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "t.version=2; is given twice",
                "t.paramter.n=text; 't.paramter.n' is unknown",
                "t.parameter.n=float; not 'float'",
                "t.output.n=map; not 'map'",
                "t.parameter.n.default=1; .n' is missing",
                "t.parameter.n=a|b,t.parameter.n.default=c; one of a, b",
                "t.pausable=yes; true or false",
                "u.version=1.x; is not a version",
                "u.version=1; class' is missing",
                "9.version=1; is not a name"
            },
            quoteCharacter = '"')
    void explainsMistakesInADescriptor(String lines, String message) {
        assertThatThrownBy(() -> read(BASE + lines.replace(',', '\n')))
                .isInstanceOf(DunlinException.class)
                .hasMessageContaining(message);
    }
}
