package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.EventFilter;
import dev.dunlin.api.EventKind;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.PoolEvent;
import dev.dunlin.api.Quote;
import dev.dunlin.client.Job;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

class DeadlinesTest {
    @RegisterExtension
    static final SharedPool POOL = new SharedPool();

    private final Sandbox sandbox = POOL.sandbox();

    @Test
    void aRefusalStoresNothingAndNamesADeadlineThatIsAccepted() throws IOException {
        sandbox.write("job.yaml", """
                deadline: 30m
                defaults: {estimate: 20m}
                steps:
                  first: {command: [echo, "{index}"], array: 1-2}
                  second: {command: [echo], after: first}
                """);
        int jobs = POOL.dunlin().jobs(100).size();
        assertThat(sandbox.run("submit", "--deadline", "1h", "--", "uname")
                        .exited(2)
                        .err())
                .contains("--estimate");
        assertThat(sandbox.run("submit", "-f", "job.yaml", "--dry-run")
                        .exited(2)
                        .err())
                .contains("Finish: ", "in 40m", "The earliest");
        Matcher earliest = Pattern.compile("earliest that can be is '(.*)', in (\\w+)\\.")
                .matcher(sandbox.run("submit", "-f", "job.yaml").exited(2).err());
        assertThat(earliest.find()).isTrue();
        assertThat(POOL.dunlin().jobs(100)).hasSize(jobs);

        String job = sandbox.submit("-f", "job.yaml", "--deadline", earliest.group(2));
        sandbox.finished(job);
        JsonNode status = sandbox.json("status", job);
        assertThat(status.path("counts").path("succeeded").asInt()).isEqualTo(3);
        assertThat(status.path("projection").path("promise").asString()).isEqualTo("met");
    }

    @Test
    void aPromiseThatIsBrokenIsToldOf() {
        Job job = POOL.dunlin()
                .submit(JobSpec.command("sleep", "600")
                        .options(Options.builder()
                                .estimate(Duration.ofMillis(10))
                                .deadline(Instant.now().plusSeconds(3))
                                .build()));
        Running waiting = sandbox.start("wait", Long.toString(job.id())).awaitErr("has missed its deadline");
        assertThat(sandbox.run("status", Long.toString(job.id())).succeeded().out())
                .containsPattern("Deadline .*, missed");
        List<PoolEvent> events = new CopyOnWriteArrayList<>();
        try (var _ = POOL.dunlin().listen(EventFilter.ALL.withJob(job.id()), PoolEvent.START, events::add)) {
            Sandbox.await(() -> events.stream().anyMatch(event -> event.kind() == EventKind.DEADLINE_MISSED));
        }
        job.cancel();
        waiting.exited(1);
    }

    @Test
    void functionsAreQuotedAndPromisedToo() {
        Options.Builder options = Options.builder().estimate(Duration.ofMinutes(1));
        Quote quote = POOL.dunlin().quote(JobSpec.command("id").array("1-4").options(options.build()));
        assertThat(quote.refusal()).isNull();
        assertThat(quote.earliestDeadlineMillis())
                .isGreaterThan(quote.projection().finish().latestMillis());

        assertThatThrownBy(() -> POOL.with(options.deadline(Instant.now().plusSeconds(30)))
                        .map(List.of(1), n -> n))
                .isInstanceOfSatisfying(
                        DunlinException.class, e -> assertThat(e.code()).isEqualTo(DunlinException.Code.REFUSED));
        assertThat(POOL.with(options.deadline(Instant.now().plusSeconds(600)))
                        .submit(() -> "done")
                        .join())
                .isEqualTo("done");
    }
}
