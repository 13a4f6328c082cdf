package dev.dunlin.simulator.report;

import dev.dunlin.simulator.Schedule;
import java.util.List;
import java.util.stream.IntStream;

/** One page that needs no other file, no network and no script. */
public final class HtmlReport {
    private static final String HEAD = """
            <!DOCTYPE html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <style>
            :root { color-scheme: light dark; }
            body { font: 15px/1.5 system-ui, sans-serif; max-width: 900px; margin: 2em auto; padding: 0 1em; }
            h1 { font-size: 1.5em; overflow-wrap: anywhere; }
            h2 { font-size: 1.1em; margin: 1.8em 0 0.3em; }
            table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
            th, td { padding: 0.25em 0.6em; text-align: right; border-bottom: 1px solid #8884; }
            th:first-child, td:first-child { text-align: left; overflow-wrap: anywhere; }
            .key { border-left: 1em solid; padding-left: 0.4em; margin-right: 1.2em; }
            svg { width: 100%; }
            svg text { font-size: 12px; fill: currentColor; }
            .grid { stroke: #888; stroke-opacity: 0.3; }
            polyline { fill: none; stroke-width: 1.6; stroke-linejoin: round; }
            </style>
            """;
    private static final List<Integer> ROUND_SECONDS =
            List.of(0, 1, 10, 60, 600, 3600, 21_600, 86_400, 604_800, 2_592_000);

    private final StringBuilder html = new StringBuilder(HEAD);
    private final List<Metrics> results;

    private HtmlReport(List<Metrics> results) {
        this.results = results;
    }

    /** The two lists have an element for each policy, in the same order. */
    public static String render(String source, List<Metrics> results, List<Schedule> schedules) {
        HtmlReport report = new HtmlReport(results);
        Comparison comparison = new Comparison(results);
        report.element("title", "Simulation of " + source);
        report.element("h1", "Simulation of " + source);
        comparison.notes().forEach(note -> report.element("p", note));
        report.table(comparison.policies());
        report.plots(schedules);
        report.element("h2", "Users: share of the CPU time, and mean wait");
        report.table(comparison.users(Integer.MAX_VALUE));
        return report.html.append("</html>\n").toString();
    }

    private void plots(List<Schedule> schedules) {
        long span = Math.max(
                1, schedules.stream().mapToLong(Schedule::makespanMillis).max().orElse(0));
        double longest = Math.max(
                1, results.stream().mapToDouble(Metrics::maxWaitSeconds).max().orElse(0));
        List<Plot.Tick> waits = ROUND_SECONDS.stream()
                .filter(seconds -> seconds <= longest)
                .map(seconds -> new Plot.Tick(Curves.logPosition(seconds, longest), Comparison.time(seconds)))
                .toList();
        plot(
                "Tasks that started within a wait",
                schedules.stream()
                        .map(each -> Curves.percentStarted(each, longest))
                        .toList(),
                waits,
                "%");
        plot(
                "Tasks waiting, over time",
                schedules.stream().map(each -> Curves.waiting(each, span)).toList(),
                times(span),
                "");
        plot(
                "CPUs in use, over time",
                schedules.stream().map(each -> Curves.percentBusy(each, span)).toList(),
                times(span),
                "%");
    }

    private static List<Plot.Tick> times(long spanMillis) {
        double span = spanMillis / 1000.0;
        int unit = IntStream.of(86_400, 3600, 60)
                .filter(seconds -> span >= 3 * seconds)
                .findFirst()
                .orElse(1);
        double step = Plot.step(span / unit) * unit;
        return IntStream.rangeClosed(0, (int) (span / step))
                .mapToObj(i -> new Plot.Tick(i * step / span, Comparison.time(i * step)))
                .toList();
    }

    private void plot(String title, List<double[]> curves, List<Plot.Tick> ticks, String unit) {
        element("h2", title);
        for (int i = 0; i < results.size(); i++) {
            html.append("<span class=\"key\" style=\"border-color: " + Plot.colour(i) + "\">"
                    + escape(results.get(i).policy()) + "</span>\n");
        }
        html.append(Plot.draw(title, curves, ticks, unit));
    }

    private void table(Comparison.Grid grid) {
        html.append("<table>\n");
        row("th", grid.titles());
        grid.rows().forEach(cells -> row("td", cells));
        html.append("</table>\n");
    }

    private void row(String tag, List<String> cells) {
        html.append("<tr>");
        cells.forEach(cell -> element(tag, cell));
        html.append("</tr>\n");
    }

    private void element(String tag, String text) {
        html.append("<" + tag + ">" + escape(text) + "</" + tag + ">");
    }

    /** Enough for the content of an element. Users' text never goes into an attribute. */
    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
