package dev.dunlin.cli;

import dev.dunlin.api.EventFilter;
import dev.dunlin.api.EventKind;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose events. */
final class EventOptions {
    static final class Kinds implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.of(EventKind.values()).map(EventKind::toString).iterator();
        }
    }

    @Option(
            names = "--kind",
            paramLabel = "KIND",
            split = ",",
            completionCandidates = Kinds.class,
            description = "Only these: ${COMPLETION-CANDIDATES}.")
    List<String> kinds = new ArrayList<>();

    @Option(names = "--job", paramLabel = "JOB", description = "Only those of this job.")
    @Nullable
    Long job;

    @Option(
            names = "--state",
            paramLabel = "STATE",
            split = ",",
            description = "Only those that leave a task or a job in one of these states.")
    List<String> states = new ArrayList<>();

    @Option(names = "--agent", paramLabel = "NAME", description = "Only those of this agent and its attempts.")
    @Nullable
    String agent;

    @Option(
            names = "--after",
            paramLabel = "CURSOR",
            description = "Go on after an event's cursor, or from 'start' or 'now'.")
    @Nullable
    String after;

    EventFilter filter() {
        return EventFilter.parse(kinds, job, states, agent);
    }
}
