package dev.dunlin.server.console;

import static j2html.TagCreator.a;
import static j2html.TagCreator.button;
import static j2html.TagCreator.code;
import static j2html.TagCreator.dd;
import static j2html.TagCreator.div;
import static j2html.TagCreator.dl;
import static j2html.TagCreator.dt;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.h3;
import static j2html.TagCreator.header;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.small;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.text;
import static j2html.TagCreator.time;

import dev.dunlin.api.Counts;
import dev.dunlin.api.TaskState;
import dev.dunlin.api.Units;
import dev.dunlin.protocol.text.Words;
import j2html.tags.DomContent;
import j2html.tags.specialized.ATag;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The small things that pages are made of. */
final class Parts {
    /** From left to right in a bar. */
    private static final List<TaskState> STATES = List.of(
            TaskState.SUCCEEDED,
            TaskState.FAILED,
            TaskState.EXPIRED,
            TaskState.CANCELLED,
            TaskState.SKIPPED,
            TaskState.RUNNING,
            TaskState.PAUSED,
            TaskState.WAITING);

    /** One failure in a million must still be seen. */
    private static final double LEAST_SHARE = 0.012;

    private Parts() {}

    static DomContent heading(@Nullable DomContent trail, DomContent title, @Nullable DomContent... actions) {
        return header(div(trail, title), div(actions).withClass("actions")).withClass("heading");
    }

    static DomContent trail(DomContent... steps) {
        return nav(steps).withClass("trail").attr("aria-label", "Where this is");
    }

    /** @param aside what stands at the other end of its title */
    static DomContent card(String title, @Nullable DomContent aside, @Nullable DomContent... content) {
        return section(header(h2(title), aside), each(content))
                .withClass("card")
                .withId(title.toLowerCase(Locale.ROOT).replace(' ', '-'));
    }

    static DomContent padded(@Nullable DomContent... content) {
        return div(content).withClass("padded");
    }

    static DomContent columns(@Nullable DomContent... cards) {
        return div(cards).withClass("columns");
    }

    static DomContent empty(String title, String advice, @Nullable DomContent... more) {
        return div(h3(title), p(advice), each(more)).withClass("empty");
    }

    static DomContent banner(String id, String kind, DomContent... content) {
        return div(content).withId(id).withClass("banner " + kind);
    }

    static DomContent muted(String text) {
        return span(text).withClass("muted");
    }

    static ATag to(Object address, String name) {
        return a(name).withHref(address.toString());
    }

    static DomContent tab(Object address, String name, boolean current) {
        return to(address, name).condAttr(current, "aria-current", "true");
    }

    static DomContent chip(Object address, String name, long count, boolean current) {
        return to(address, name).with(small(Words.count(count))).condAttr(current, "aria-current", "true");
    }

    static DomContent chips(String meaning, Stream<DomContent> choices) {
        return nav(each(choices)).withClass("chips").attr("aria-label", meaning);
    }

    static String capital(Object word) {
        String text = word.toString();
        return text.substring(0, 1).toUpperCase(Locale.ROOT) + text.substring(1);
    }

    /** Its colour comes from the name of the state, which it always spells out. */
    static DomContent state(Object state) {
        return span(state.toString()).withClass("state " + state);
    }

    /** Another pool's has no page here. */
    static @Nullable DomContent agent(@Nullable String name) {
        return name == null ? null : name.contains("@") ? span(name) : to(Address.agent(name), name);
    }

    /** A user's text on one line, cut to fit. */
    static DomContent clipped(String text) {
        return span(Words.shorten(text, 200)).withClass("clip").withTitle(Words.shorten(text, 1000));
    }

    static DomContent copyable(String text) {
        return div(code(text), button("Copy").withType("button").withData("copy", ""))
                .withClass("copyable");
    }

    /** The browser adds the date and time in its own zone. */
    static DomContent ago(long millis) {
        long away = System.currentTimeMillis() - millis;
        long unit = Math.abs(away) < 60_000 ? 1000 : 60_000;
        String span = Units.formatMillis(Math.abs(away) / unit * unit);
        return time(Math.abs(away) < 1000 ? "just now" : away < 0 ? "in " + span : span + " ago")
                .attr("datetime", Instant.ofEpochMilli(millis));
    }

    /** The browser rewrites it in its own zone. */
    static DomContent clock(long millis) {
        Instant instant = Instant.ofEpochMilli(millis);
        return time(instant.toString()).attr("datetime", instant).withData("clock", "");
    }

    static DomContent progress(Counts counts) {
        return Svg.of("svg")
                .withClass("bar")
                .attr("role", "img")
                .explained(Words.counts(counts))
                .with(segments(counts, "100%"));
    }

    static DomContent segments(Counts counts, Object height) {
        ToDoubleFunction<TaskState> share =
                state -> counts.of(state) == 0 ? 0 : Math.max(LEAST_SHARE, counts.of(state) / (double) counts.total());
        double sum = STATES.stream().mapToDouble(share).sum();
        List<DomContent> segments = new ArrayList<>();
        double at = 0;
        for (TaskState state : STATES) {
            if (counts.of(state) > 0) {
                double width = share.applyAsDouble(state) / sum;
                segments.add(
                        Svg.rect(Svg.percent(at), 0, Svg.percent(width), height).withClass(state.toString()));
                at += width;
            }
        }
        return each(segments.stream());
    }

    static Stream<TaskState> statesIn(Counts counts) {
        return STATES.stream().filter(state -> counts.of(state) > 0);
    }

    static DomContent meter(double used, double all, String caption) {
        return div(
                        Svg.of("svg")
                                .withClass("bar")
                                .attr("aria-hidden", "true")
                                .with(Svg.rect(0, 0, Svg.percent(all > 0 ? used / all : 0), "100%")
                                        .withClass("running")),
                        span(caption))
                .withClass("meter");
    }

    static DomContent stat(String name, String value, String note) {
        return div(dt(name), dd(strong(value), small(note))).withClass("stat");
    }

    static DomContent stats(DomContent... stats) {
        return dl(stats).withClass("stats");
    }

    static DomContent facts(@Nullable DomContent... facts) {
        return dl(facts).withClass("facts");
    }

    /** Nothing if there is no value. */
    static @Nullable DomContent fact(String name, @Nullable Object value) {
        return value == null || value.equals("") ? null : div(dt(name), dd(content(value)));
    }

    static DomContent content(Object value) {
        return value instanceof DomContent content ? content : text(value.toString());
    }
}
