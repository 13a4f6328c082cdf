package dev.dunlin.server.console;

import j2html.tags.ContainerTag;

/** An element of a drawing. Drawings take their sizes from attributes, which the policy allows where it forbids styles. */
final class Svg extends ContainerTag<Svg> {
    private Svg(String name) {
        super(name);
    }

    static Svg of(String name) {
        return new Svg(name);
    }

    static Svg rect(Object x, Object y, Object width, Object height) {
        return of("rect").attr("x", x).attr("y", y).attr("width", width).attr("height", height);
    }

    static Svg words(int x, int y, String text) {
        return of("text").attr("x", x).attr("y", y).withText(text);
    }

    static String percent(double part) {
        return Math.round(Math.clamp(part, 0, 1) * 100_000) / 1000.0 + "%";
    }

    Svg explained(String tooltip) {
        return with(of("title").withText(tooltip));
    }
}
