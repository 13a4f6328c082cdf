package dev.dunlin.server.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.section;
import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Counts;
import dev.dunlin.api.Step;
import dev.dunlin.api.StepStatus;
import dev.dunlin.api.TaskState;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.server.http.Requests;
import dev.dunlin.server.jobs.JobQueries;
import io.javalin.http.Context;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A workflow's steps, as a graph and as a table. */
final class StepsView {
    /** More would not be legible. */
    static final int DRAWN = 60;

    private static final int WIDTH = 164;
    private static final int HEIGHT = 62;
    private static final int GAP = 48;
    private static final int LANE = 20;

    private record Spot(int column, int row) {
        int x() {
            return 1 + column * (WIDTH + GAP);
        }

        int y() {
            return 1 + row * (HEIGHT + LANE);
        }
    }

    private StepsView() {}

    static DomContent list(Context context, JobQueries queries, long job) {
        int first = (int) Requests.number(context, "first", 0, 0, Integer.MAX_VALUE);
        List<StepStatus> found = queries.steps(job, first, Table.PAGE_ROWS + 1);
        if (found.isEmpty()) {
            return section(Parts.empty("No steps", "Only a workflow has steps."))
                    .withClass("card");
        }
        Address here = Address.of(context);
        return section(
                        new Table<StepStatus>(step -> "step-" + step.name())
                                .column(
                                        "Step",
                                        step -> Parts.to(
                                                Address.tasks(job).with("step", step.name()),
                                                Words.shorten(step.name(), 40)))
                                .column("State", step -> Parts.state(state(step.counts())))
                                .column("Progress", step -> Parts.progress(step.counts()))
                                .minor()
                                .number(
                                        "Tasks",
                                        step -> Words.count(step.counts().total()))
                                .minor()
                                .wide("Waits for", step -> Parts.clipped(waitsFor(step)))
                                .minor()
                                .actions(step -> JobActions.ofStep(job, step))
                                .of(found.stream().limit(Table.PAGE_ROWS).toList()),
                        iff(
                                first > 0 || found.size() > Table.PAGE_ROWS,
                                nav(
                                                iff(first > 0, Table.turn(here.with("first", null), "First")),
                                                iff(
                                                        found.size() > Table.PAGE_ROWS,
                                                        Table.turn(
                                                                here.with(
                                                                        "first",
                                                                        found.getLast()
                                                                                .firstTask()),
                                                                "Next")))
                                        .withClass("pager")))
                .withClass("card");
    }

    /** A step that was skipped whole has neither succeeded nor failed. */
    private static String state(Counts counts) {
        return (counts.total() > 0 && counts.skipped() == counts.total() ? TaskState.SKIPPED : counts.state())
                .toString();
    }

    private static String waitsFor(StepStatus step) {
        return Stream.concat(step.after().stream(), step.afterEach().stream().map(name -> "each of " + name))
                        .collect(Collectors.joining(", "))
                + (step.when() == Step.When.SUCCESS ? "" : " (when: " + step.when() + ")");
    }

    static DomContent graph(long job, List<StepStatus> found) {
        List<StepStatus> steps = found.stream().limit(DRAWN).toList();
        Map<String, Spot> spots = place(steps);
        List<DomContent> edges = new ArrayList<>();
        List<DomContent> nodes = new ArrayList<>();
        for (StepStatus step : steps) {
            Spot spot = requireNonNull(spots.get(step.name()));
            upstream(step)
                    .filter(spots::containsKey)
                    .forEach(name -> edges.add(edge(requireNonNull(spots.get(name)), spot)
                            .withClass(step.afterEach().contains(name) ? "edge each" : "edge")));
            nodes.add(node(job, step, spot));
        }
        int width = spots.values().stream().mapToInt(Spot::x).max().orElse(0) + WIDTH + 1;
        int height = spots.values().stream().mapToInt(Spot::y).max().orElse(0) + HEIGHT + LANE * 3 / 4;
        return Parts.card(
                "Steps",
                Parts.to(
                        Address.job(job) + "/steps",
                        found.size() > DRAWN ? "These are the first " + DRAWN + ". All steps" : "As a table"),
                div(Svg.of("svg")
                                .attr("width", width)
                                .attr("height", height)
                                .with(edges)
                                .with(nodes))
                        .withClass("graph"));
    }

    private static Stream<String> upstream(StepStatus step) {
        return Stream.concat(step.after().stream(), step.afterEach().stream()).distinct();
    }

    /** Each step goes to the first column after all that it waits for, and there near them. */
    private static Map<String, Spot> place(List<StepStatus> steps) {
        Set<String> names = steps.stream().map(StepStatus::name).collect(Collectors.toSet());
        Map<String, Spot> spots = new HashMap<>();
        for (int column = 0; column < steps.size(); column++) {
            List<StepStatus> ready = steps.stream()
                    .filter(step -> !spots.containsKey(step.name())
                            && upstream(step).filter(names::contains).allMatch(spots::containsKey))
                    .sorted(Comparator.comparingDouble(step -> upstream(step)
                            .map(spots::get)
                            .filter(Objects::nonNull)
                            .mapToInt(Spot::row)
                            .average()
                            .orElse(0)))
                    .toList();
            for (int row = 0; row < ready.size(); row++) {
                spots.put(ready.get(row).name(), new Spot(column, row));
            }
        }
        return spots;
    }

    /** One that skips a column runs in the lane between two rows, and not behind other steps. */
    private static Svg edge(Spot from, Spot to) {
        int x = from.x() + WIDTH;
        int y = from.y() + HEIGHT / 2;
        int end = to.y() + HEIGHT / 2;
        int lane = from.y() + HEIGHT + LANE / 2;
        String line = to.column() == from.column() + 1
                ? curve(x, y, end)
                : curve(x, y, lane) + "H" + (to.x() - GAP) + curve(to.x() - GAP, lane, end);
        return Svg.of("path").attr("d", "M" + x + " " + y + line + "m-6 -4l5 4l-5 4");
    }

    private static String curve(int x, int from, int to) {
        return "C" + (x + GAP / 2) + " " + from + " " + (x + GAP / 2) + " " + to + " " + (x + GAP) + " " + to;
    }

    private static DomContent node(long job, StepStatus step, Spot spot) {
        Counts counts = step.counts();
        return Svg.of("a")
                .attr("href", Address.tasks(job).with("step", step.name()))
                .attr("transform", "translate(" + spot.x() + " " + spot.y() + ")")
                .withClass("node " + state(counts))
                .explained(step.name() + ": " + Words.counts(counts))
                .with(
                        Svg.rect(0, 0, WIDTH, HEIGHT).attr("rx", 8).withClass("box"),
                        Svg.words(12, 22, Words.shorten(step.name(), 19)).withClass("name"),
                        Svg.words(12, 39, state(counts)).withClass("word"),
                        Svg.words(WIDTH - 12, 39, Words.count(counts.ended()) + "/" + Words.count(counts.total()))
                                .withClass("count"),
                        Svg.of("svg")
                                .attr("x", 12)
                                .attr("y", 47)
                                .attr("width", WIDTH - 24)
                                .attr("height", 4)
                                .with(Parts.segments(counts, 4)));
    }
}
