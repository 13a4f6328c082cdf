package dev.dunlin.server.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.figcaption;
import static j2html.TagCreator.figure;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.text;

import dev.dunlin.protocol.wire.Json;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Series over time. The page carries their numbers, and the browser draws them. */
final class Chart<T> {
    private final String title;
    private final List<T> samples;
    private final List<DomContent> keys = new ArrayList<>();
    private final List<double[]> data = new ArrayList<>();

    Chart(String title, List<T> samples, ToDoubleFunction<T> millis) {
        this.title = title;
        this.samples = samples;
        data.add(samples.stream()
                .mapToDouble(sample -> Math.rint(millis.applyAsDouble(sample) / 1000))
                .toArray());
    }

    /** @param colour the name of a state */
    Chart<T> series(String name, String colour, ToDoubleFunction<T> value) {
        keys.add(span(text(name), strong().withData("keep", "")).withClass("key " + colour));
        data.add(samples.stream()
                .mapToDouble(sample -> Math.rint(value.applyAsDouble(sample) * 10) / 10)
                .toArray());
        return this;
    }

    /** @param unit "%" fixes the scale from 0 to 100 */
    DomContent draw(String unit) {
        return figure(
                        figcaption(h2(title), each(keys.stream())),
                        div().withClass("plot")
                                .withData("keep", "")
                                .attr("role", "img")
                                .attr("aria-label", title + " over time"),
                        iff(
                                samples.size() < 2,
                                p("The first samples are on their way.").withClass("pending")))
                .withClass("card chart")
                .withData("unit", unit)
                .withData("series", Json.MAPPER.writeValueAsString(data));
    }
}
