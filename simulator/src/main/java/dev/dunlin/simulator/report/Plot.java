package dev.dunlin.simulator.report;

import dev.dunlin.api.Units;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;

/** A line chart in SVG. Its labels are numbers and units, never users' text. */
final class Plot {
    private static final int LEFT = 64;
    private static final int TOP = 10;
    private static final int WIDTH = 800;
    private static final int HEIGHT = 200;
    private static final List<String> COLOURS =
            List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777");

    /** @param position from 0 at the left to 1 at the right */
    record Tick(double position, String label) {}

    private Plot() {}

    static String colour(int curve) {
        return COLOURS.get(curve % COLOURS.size());
    }

    static String draw(String title, List<double[]> curves, List<Tick> ticks, String unit) {
        double highest = Math.max(
                0.01, curves.stream().flatMapToDouble(Arrays::stream).max().orElse(0));
        double step = step(highest);
        int steps = (int) Math.ceil(highest / step - 1e-6); // a sum of percentages may pass 100 by a rounding error
        StringBuilder svg = new StringBuilder(format(
                "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
                LEFT + WIDTH + 36, TOP + HEIGHT + 28, title));
        for (int i = 0; i <= steps; i++) {
            double y = y(i / (double) steps);
            svg.append(format(
                    "<path class=\"grid\" d=\"M%d %.1fh%d\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s%s</text>\n",
                    LEFT, y, WIDTH, LEFT - 8, y + 4, Units.formatNumber(i * step, 3), unit));
        }
        for (Tick tick : ticks) {
            double x = x(tick.position());
            svg.append(format(
                    "<path class=\"grid\" d=\"M%.1f %dv%d\"/><text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                    x, TOP, HEIGHT, x, TOP + HEIGHT + 20, tick.label()));
        }
        for (int curve = 0; curve < curves.size(); curve++) {
            double[] values = curves.get(curve);
            svg.append(format("<polyline stroke=\"%s\" points=\"", colour(curve)));
            for (int i = 0; i < values.length; i++) {
                svg.append(format("%.1f,%.1f ", x(i / (values.length - 1.0)), y(values[i] / (steps * step))));
            }
            svg.append("\"/>\n");
        }
        return svg.append("</svg>\n").toString();
    }

    /** A round number of which about five reach the highest value. */
    static double step(double highest) {
        double power = Math.pow(10, Math.floor(Math.log10(highest / 5)));
        return power
                * DoubleStream.of(1, 2, 5)
                        .filter(times -> times * power * 5.001 >= highest)
                        .findFirst()
                        .orElse(10);
    }

    private static double x(double part) {
        return LEFT + WIDTH * part;
    }

    private static double y(double part) {
        return TOP + HEIGHT * (1 - part);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
