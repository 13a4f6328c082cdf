package dev.dunlin.server.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.section;
import static j2html.TagCreator.table;

import dev.dunlin.api.Counts;
import dev.dunlin.api.JobStatus;
import dev.dunlin.api.Limits;
import dev.dunlin.api.TaskQuery;
import dev.dunlin.api.TaskState;
import dev.dunlin.api.TaskStatus;
import dev.dunlin.api.Units;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.server.http.Searches;
import dev.dunlin.server.jobs.TaskSearch;
import io.javalin.http.Context;
import j2html.tags.DomContent;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job's tasks as a table. */
final class TasksView {
    private TasksView() {}

    static DomContent list(Context context, TaskSearch search, JobStatus job, boolean workflow) {
        Address here = Address.of(context);
        TaskQuery query = Searches.tasks(context);
        int offset = Searches.offset(context);
        Counts counts = job.counts();
        List<TaskStatus> tasks = search.find(job.id(), query, 0, offset, Table.PAGE_ROWS);
        Long total = !query.byNumber() || query.step() != null
                ? null
                : Long.valueOf(query.state() == null ? counts.total() : counts.of(query.state()));
        long end = (long) offset + tasks.size();
        boolean more = total == null
                ? tasks.size() == Table.PAGE_ROWS && (query.byNumber() || end + Table.PAGE_ROWS <= Limits.SORTED_TASKS)
                : end < total;
        return each(
                div(
                                Parts.chips(
                                        "State",
                                        Stream.concat(
                                                Stream.of(Parts.chip(
                                                        here.narrowed("state", null),
                                                        "All",
                                                        counts.total(),
                                                        query.state() == null)),
                                                Stream.of(TaskState.values())
                                                        .filter(state -> counts.of(state) > 0 || state == query.state())
                                                        .map(state -> Parts.chip(
                                                                here.narrowed("state", state),
                                                                Parts.capital(state),
                                                                counts.of(state),
                                                                state == query.state())))),
                                Controls.filter(
                                        here,
                                        workflow ? Map.of("agent", "Agent", "step", "Step") : Map.of("agent", "Agent")))
                        .withClass("toolbar"),
                section(
                                tasks.isEmpty()
                                        ? Parts.empty(
                                                "No task matches",
                                                query.byNumber()
                                                        ? "Tasks may have moved on to another state."
                                                        : "This list has only tasks that have started.",
                                                Parts.to(Address.tasks(job.id()), "Show all tasks")
                                                        .withClass("button"))
                                        : each(
                                                table(
                                                        job.id(),
                                                        tasks,
                                                        new Table.Order(here, query.sort(), query.descending())),
                                                Table.pager(here, offset, tasks.size(), more, total)))
                        .withClass("card"));
    }

    static DomContent table(long job, List<TaskStatus> tasks, Table.@Nullable Order order) {
        return new Table<TaskStatus>(task -> "task-" + task.task())
                .column("Task", task -> Parts.to(Address.task(job, task.task()), "Task " + task.task()))
                .sortedBy(TaskQuery.Sort.TASK)
                .column("State", task -> Parts.state(task.state()))
                .column("Step", TaskStatus::step)
                .minor()
                .onlyIf(tasks.stream().anyMatch(task -> task.step() != null))
                .wide("Detail", TasksView::detail)
                .minor()
                .column("Agent", task -> Parts.agent(task.agent()))
                .number("Attempts", task -> task.attempts() == 0 ? null : task.attempts())
                .least()
                .number("Started", task -> task.startedAtMillis() == null ? null : Parts.ago(task.startedAtMillis()))
                .sortedBy(TaskQuery.Sort.STARTED)
                .minor()
                .number("Duration", TasksView::duration)
                .sortedBy(TaskQuery.Sort.DURATION)
                .number("CPU", task -> Words.micros(task.cpuMicros()))
                .sortedBy(TaskQuery.Sort.CPU)
                .least()
                .number("Memory", TasksView::memory)
                .sortedBy(TaskQuery.Sort.MEMORY)
                .least()
                .of(tasks, order);
    }

    private static DomContent detail(TaskStatus task) {
        return Parts.clipped(Stream.of(
                        Words.values(task),
                        task.progress(),
                        task.message(),
                        task.results().isEmpty()
                                ? null
                                : "→ "
                                        + task.results().entrySet().stream()
                                                .map(Object::toString)
                                                .collect(Collectors.joining(" ")))
                .map(part -> Objects.toString(part, ""))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(" · ")));
    }

    static @Nullable String duration(TaskStatus task) {
        return task.state() == TaskState.RUNNING && task.startedAtMillis() != null
                ? Units.formatMillis(Math.max(0, System.currentTimeMillis() - task.startedAtMillis()))
                : Words.micros(task.durationMicros());
    }

    static @Nullable String memory(TaskStatus task) {
        return task.peakMemoryBytes() == null ? null : Units.formatBytes(task.peakMemoryBytes());
    }
}
