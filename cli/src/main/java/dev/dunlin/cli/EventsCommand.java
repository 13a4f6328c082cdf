package dev.dunlin.cli;

import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.EventFilter;
import dev.dunlin.api.EventKind;
import dev.dunlin.api.PoolEvent;
import dev.dunlin.cli.show.Terminal;
import dev.dunlin.client.http.EventsApi;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.protocol.wire.Json;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "events",
        sortOptions = false,
        header = "Print the events of tasks, jobs and agents, in order.",
        description = "Each line starts with its cursor. With --json, each line is one object.",
        footerHeading = "%nExample:%n",
        footer = "  dunlin events --follow --kind task.ended --state failed")
final class EventsCommand implements Callable<Integer> {
    @Option(
            names = {"-f", "--follow"},
            description = "Wait for more. Without --after or --job, it starts from now.")
    boolean follow;

    @Mixin
    EventOptions options;

    @Mixin
    JsonOption json;

    @Override
    public Integer call() {
        EventFilter filter = options.filter();
        String after =
                requireNonNullElse(options.after, follow && filter.job() == null ? PoolEvent.NOW : PoolEvent.START);
        try (PoolAccess pool = PoolAccess.open()) {
            pool.api().events().read(filter, after, follow, new EventsApi.Reader() {
                @Override
                public void event(PoolEvent event) {
                    Terminal.write((json.wanted ? Json.MAPPER.writeValueAsString(event) : line(event)) + "\n");
                }

                @Override
                public void reached(String cursor) {
                    Terminal.flush();
                }
            });
        } finally {
            Terminal.flush();
        }
        return Main.SUCCESS;
    }

    private static String line(PoolEvent event) {
        String facts = Stream.of(
                        fact("job ", event.job()),
                        fact("step ", event.step()),
                        fact("task ", event.task()),
                        fact("attempt ", event.attempt()),
                        fact("agent ", event.agent()),
                        fact("pool ", event.pool()),
                        fact("", event.state()),
                        fact("cause ", event.cause()),
                        fact("", event.kind() == EventKind.JOB_SUBMITTED ? event.jobName() : event.message()),
                        fact("", event.counts() == null ? null : Words.counts(event.counts())))
                .flatMap(Optional::stream)
                .collect(Collectors.joining(", "));
        return "%-10s  %-19s  %-13s  %s"
                .formatted(
                        event.cursor(),
                        event.atMillis() == null ? "-" : Words.time(event.atMillis()),
                        event.kind(),
                        Words.plain(facts));
    }

    private static Optional<String> fact(String label, @Nullable Object value) {
        return Optional.ofNullable(value).map(known -> label + known);
    }
}
