package dev.dunlin.server.console;

import j2html.tags.DomContent;

/** Strokes in a square of 16. */
enum Icon {
    OVERVIEW("M1.5 8.5h3l2-5.5 3 10 2-4.5h3"),
    JOBS("M5.5 4h8.5M5.5 8h8.5M5.5 12h8.5M2.2 4h.1M2.2 8h.1M2.2 12h.1"),
    AGENTS("M2.5 2.5h11v4.5h-11zM2.5 9h11v4.5h-11zM5 4.75h.1M5 11.25h.1"),
    FEDERATION("M6 2h4v3.5H6zM1.5 10.5h4V14h-4zM10.5 10.5h4V14h-4zM8 5.5V8M3.5 10.5V8h9v2.5"),
    PLUS("M8 3v10M3 8h10"),
    CLOCK("M8 2a6 6 0 1 0 .01 0M8 4.8V8l2.3 1.6"),
    SCHEDULING("M2 4.5h6M12 4.5h2M2 11.5h2M8 11.5h6M10 2.5a2 2 0 1 0 .01 0M6 9.5a2 2 0 1 0 .01 0"),
    USAGE("M2.5 4.5h11v8h-11zM2.5 7h11M5 10h2"),
    USERS("M8 2.5a2.7 2.7 0 1 0 .01 0M2.8 13.8c.4-2.4 2.4-3.6 5.2-3.6s4.8 1.2 5.2 3.6"),
    AUDIT("M3.5 2h6l3 3v9h-9zM6 8h4M6 11h4"),
    KEY("M5 8a3 3 0 1 0 .01 0M7.2 8.8 13.5 2.5M11 5l2 2"),
    THEME("M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z"),
    SIGN_OUT("M6.5 2.5h-4v11h4M10.5 5l3 3-3 3M13.5 8h-7.5");

    private final String strokes;

    Icon(String strokes) {
        this.strokes = strokes;
    }

    DomContent draw() {
        return Svg.of("svg")
                .withClass("icon")
                .attr("viewBox", "0 0 16 16")
                .attr("aria-hidden", "true")
                .with(Svg.of("path").attr("d", strokes));
    }
}
