package dev.dunlin.store;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.Counts;
import dev.dunlin.api.EventFilter;
import dev.dunlin.api.EventKind;
import dev.dunlin.api.IndexRanges;
import dev.dunlin.api.JobUpdate;
import dev.dunlin.api.PoolEvent;
import dev.dunlin.api.TaskState;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns rows of history into the events that a reader wants, until it has enough. */
public final class EventPage {
    private static final int MOST_EVENTS = 1000;
    private static final int MESSAGE_CHARS = 1000;
    private static final List<EventKind> OF_AN_ATTEMPT =
            List.of(EventKind.TASK_STARTED, EventKind.ATTEMPT_ENDED, EventKind.TASK_ENDED);

    /** The job is null for a note about an agent. */
    record Row(
            long sequence,
            int block,
            byte[] packed,
            @Nullable Long job,
            @Nullable String name,
            @Nullable String user) {}

    /** Tasks to which the same has happened. */
    private record Group(
            String tasks,
            @Nullable TaskState state,
            @Nullable String message) {}

    private final EventFilter filter;
    private final long end;
    private final StepNames steps;
    private final List<PoolEvent> events = new ArrayList<>();
    private EventCursor next;

    /** @param end the last row of all */
    EventPage(EventFilter filter, EventCursor from, long end, StepNames steps) {
        this.steps = steps;
        this.filter = filter;
        this.end = end;
        next = from;
    }

    public List<PoolEvent> events() {
        return events;
    }

    /** It moves on also past the events that the filter has left out. */
    public EventCursor next() {
        return next;
    }

    /** Whether nothing more was stored when it was read. */
    public boolean last() {
        return next.row() > end;
    }

    static EventPage notice(EventCursor from, long purged, long end, StepNames steps) {
        EventPage page = new EventPage(EventFilter.ALL, new EventCursor(from.row(), from.index(), purged), end, steps);
        page.events.add(new PoolEvent(
                "purged." + purged,
                page.next.toString(),
                EventKind.EVENTS_PURGED,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                "The purge has passed the cursor " + from
                        + ", so events may be missing. Those that are still kept follow.",
                null,
                null));
        return page;
    }

    void skipTo(long row) {
        if (row > next.row()) {
            next = next.at(row, 0);
        }
    }

    /** Returns whether it took the whole row. */
    boolean add(Row row) {
        skipTo(row.sequence());
        boolean whole = switch (row.block()) {
            case Note.BLOCK -> addNote(row);
            case Packing.DROPPED_BLOCK -> addDropped(row);
            default -> addAttempts(row);
        };
        if (whole) {
            skipTo(row.sequence() + 1);
        }
        return whole;
    }

    private boolean full() {
        return events.size() >= MOST_EVENTS;
    }

    private String id() {
        return next.row() + "." + next.index();
    }

    private boolean offer(PoolEvent event) {
        return filter.matches(event) && events.add(event);
    }

    private boolean addNote(Row row) {
        if (full()) {
            return false;
        }
        Note note = Packing.unpack(row.packed(), Note.class);
        if (note.tasks() != null) {
            TaskState state = note.kind() == EventKind.TASK_PAUSED ? TaskState.PAUSED : null;
            return addEach(row, note.kind(), note.atMillis(), List.of(new Group(note.tasks(), state, null)));
        }
        Counts counts = note.counts();
        offer(new PoolEvent(
                id(),
                next.at(row.sequence() + 1, 0).toString(),
                note.kind(),
                note.atMillis(),
                row.job(),
                row.name(),
                row.user(),
                null,
                null,
                null,
                note.agent(),
                counts == null ? null : TaskState.valueOf(counts.state().name()),
                null,
                null,
                note.message(),
                counts,
                note.pool()));
        return true;
    }

    /** Each attempt has the same number of places in its row, whether or not it has an event for each. */
    private boolean addAttempts(Row row) {
        List<Attempt> attempts = Packing.unpackAttempts(row.packed());
        int places = OF_AN_ATTEMPT.size();
        while (next.index() < (long) attempts.size() * places) {
            if (full()) {
                return false;
            }
            Attempt attempt = attempts.get((int) (next.index() / places));
            EventKind kind = OF_AN_ATTEMPT.get((int) (next.index() % places));
            EventCursor after = next.at(next.row(), next.index() + 1);
            boolean happened = kind == EventKind.TASK_STARTED
                    ? attempt.startedAtMillis() != 0
                    : kind == EventKind.ATTEMPT_ENDED || attempt.taskState().ended();
            if (happened && filter.allows(kind)) {
                offer(of(row, attempt, kind, after));
            }
            next = after;
        }
        return true;
    }

    private PoolEvent of(Row row, Attempt attempt, EventKind kind, EventCursor after) {
        if (kind == EventKind.TASK_STARTED) {
            return new PoolEvent(
                    id(),
                    after.toString(),
                    kind,
                    attempt.startedAtMillis(),
                    row.job(),
                    row.name(),
                    row.user(),
                    step(row, attempt.task()),
                    attempt.task(),
                    attempt.attempt(),
                    attempt.agent(),
                    TaskState.RUNNING,
                    null,
                    null,
                    null,
                    null,
                    null);
        }
        boolean timed = attempt.startedAtMillis() != 0 && attempt.cause() != Cause.LOST;
        String message = attempt.message();
        return new PoolEvent(
                id(),
                after.toString(),
                kind,
                timed ? attempt.startedAtMillis() + attempt.durationMicros() / 1000 : null,
                row.job(),
                row.name(),
                row.user(),
                step(row, attempt.task()),
                attempt.task(),
                attempt.attempt(),
                attempt.agent(),
                attempt.taskState(),
                attempt.cause(),
                attempt.exitCode(),
                message == null || message.length() <= MESSAGE_CHARS
                        ? message
                        : message.substring(0, message.offsetByCodePoints(MESSAGE_CHARS + 1, -1)),
                null,
                null);
    }

    private @Nullable String step(Row row, int task) {
        return steps.of(requireNonNull(row.job()), task);
    }

    private boolean addDropped(Row row) {
        List<Group> groups = Stream.of(Packing.unpack(row.packed(), JobUpdate.Dropped[].class))
                .map(dropped -> new Group(dropped.tasks(), dropped.state(), dropped.reason()))
                .toList();
        return addEach(row, EventKind.TASK_ENDED, null, groups);
    }

    /** A range may have millions of tasks, so one that was read or is not wanted is passed in one step. */
    private boolean addEach(Row row, EventKind kind, @Nullable Long atMillis, List<Group> groups) {
        long first = 0;
        for (Group group : groups) {
            for (IndexRanges.Range range : IndexRanges.parse(group.tasks()).ranges()) {
                long beyond = first + range.size();
                while (next.index() < beyond) {
                    if (full()) {
                        return false;
                    }
                    int task = (int) (range.first() + (next.index() - first) * range.step());
                    EventCursor after = next.at(next.row(), next.index() + 1);
                    boolean wanted = offer(new PoolEvent(
                            id(),
                            after.toString(),
                            kind,
                            atMillis,
                            row.job(),
                            row.name(),
                            row.user(),
                            step(row, task),
                            task,
                            null,
                            null,
                            group.state(),
                            null,
                            null,
                            group.message(),
                            null,
                            null));
                    next = wanted ? after : next.at(next.row(), beyond);
                }
                first = beyond;
            }
        }
        return true;
    }
}
