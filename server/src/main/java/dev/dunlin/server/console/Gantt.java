package dev.dunlin.server.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.section;
import static j2html.TagCreator.small;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;

import dev.dunlin.api.JobTimeline;
import dev.dunlin.api.Units;
import dev.dunlin.protocol.text.Words;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A job's attempts over time, with a band for each agent. */
final class Gantt {
    private static final int TICKS = 5;
    private static final int BAND_PIXELS = 160;
    private static final int LANE_PIXELS = 18;

    private final long job;
    private final long fromMillis;
    private final double spanMillis;

    private Gantt(long job, List<JobTimeline.Span> spans) {
        this.job = job;
        fromMillis = spans.getFirst().startedAtMillis();
        spanMillis =
                TICKS * roundUp((spans.stream().mapToDouble(Gantt::end).max().orElseThrow() - fromMillis) / TICKS);
    }

    /** To a time that reads well on the axis. */
    private static double roundUp(double millis) {
        long unit = LongStream.of(86_400_000, 3_600_000, 600_000, 60_000, 10_000, 1000, 100, 10)
                .filter(each -> 2 * each <= millis)
                .findFirst()
                .orElse(1);
        return unit * Math.max(1, Math.ceil(millis / unit));
    }

    static DomContent draw(Address here, long job, JobTimeline timeline) {
        List<JobTimeline.Span> spans = timeline.spans();
        if (spans.isEmpty()) {
            return section(Parts.empty(
                            "Nothing has run yet", "Each attempt shows here as a bar, beside the agent that ran it."))
                    .withClass("card");
        }
        Gantt chart = new Gantt(job, spans);
        Map<String, List<JobTimeline.Span>> byAgent = spans.stream()
                .collect(Collectors.groupingBy(JobTimeline.Span::agent, TreeMap::new, Collectors.toList()));
        boolean latest = !here.query().containsKey("before");
        return Parts.card(
                "Attempts by agent",
                div(each(spans.stream()
                                .map(Gantt::outcome)
                                .distinct()
                                .sorted()
                                .map(outcome -> span(outcome).withClass("key " + outcome))))
                        .withClass("keys"),
                div(chart.axis(), each(byAgent, chart::band)).withClass("gantt"),
                nav(
                                span(
                                                text((latest && timeline.earlier() != null ? "The latest " : "")
                                                        + Words.some(spans.size(), "attempt") + ", from "),
                                                Parts.clock(chart.fromMillis))
                                        .withClass("muted"),
                                iff(
                                        timeline.earlier() != null,
                                        Table.turn(here.with("before", timeline.earlier()), "Earlier")),
                                iff(!latest, Table.turn(here.with("before", null), "Latest")))
                        .withClass("pager"));
    }

    private static double end(JobTimeline.Span span) {
        return span.startedAtMillis() + span.durationMicros() / 1000.0;
    }

    private static String outcome(JobTimeline.Span span) {
        return TaskPage.outcome(span.state(), span.cause());
    }

    private DomContent axis() {
        return each(
                div(),
                div(each(IntStream.range(0, TICKS)
                                .mapToObj(tick -> span(
                                        tick == 0
                                                ? "0"
                                                : "+" + Units.formatMillis(Math.round(spanMillis * tick / TICKS))))))
                        .withClass("axis"));
    }

    private DomContent band(String agent, List<JobTimeline.Span> spans) {
        List<Double> busyUntil = new ArrayList<>();
        int[] lanes = new int[spans.size()];
        for (int i = 0; i < lanes.length; i++) {
            // Starts are known only to the millisecond.
            while (lanes[i] < busyUntil.size()
                    && busyUntil.get(lanes[i]) > spans.get(i).startedAtMillis() + 1) {
                lanes[i]++;
            }
            if (lanes[i] == busyUntil.size()) {
                busyUntil.add(0.0);
            }
            busyUntil.set(lanes[i], end(spans.get(i)));
        }
        int pixels = Math.clamp(BAND_PIXELS / busyUntil.size(), 3, LANE_PIXELS);
        return each(
                div(
                                Parts.agent(agent),
                                small(Words.some(spans.size(), "attempt")).withClass("minor"))
                        .withClass("label"),
                div(Svg.of("svg")
                                .attr("height", pixels * busyUntil.size())
                                .with(IntStream.range(0, lanes.length)
                                        .mapToObj(i -> bar(spans.get(i), lanes[i] * pixels, pixels))))
                        .withClass("band"));
    }

    /** Out of the keyboard's way, for which the table of tasks has the same links. */
    private DomContent bar(JobTimeline.Span span, int y, int pixels) {
        double width = Math.max(0.002, span.durationMicros() / 1000.0 / spanMillis);
        return Svg.of("a")
                .attr("href", Address.of(Address.task(job, span.task())).with("attempt", span.attempt()))
                .withTabindex(-1)
                .with(Svg.rect(
                                Svg.percent(Math.min(1 - width, (span.startedAtMillis() - fromMillis) / spanMillis)),
                                y,
                                Svg.percent(width),
                                pixels - (pixels > 8 ? 2 : 1))
                        .withClass(outcome(span))
                        .explained("Task " + span.task() + ", attempt " + span.attempt() + ": " + outcome(span) + ", "
                                + Words.micros(span.durationMicros())));
    }
}
