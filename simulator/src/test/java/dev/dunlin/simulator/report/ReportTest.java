package dev.dunlin.simulator.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.dunlin.simulator.Run;
import dev.dunlin.simulator.Schedule;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
    private static final Schedule SCHEDULE = new Schedule(
            List.of(
                    new Run(1, "<script>&", 4, 0, 0, 100_000, 0, 0, false),
                    new Run(2, "b", 1, 50_000, 100_000, 200_000, 0, 0, false)),
            4,
            0,
            0);

    @Test
    void usersTextStaysTextAndNothingIsFetched() {
        String html = HtmlReport.render("</title><img>", List.of(Metrics.of("<b>", SCHEDULE)), List.of(SCHEDULE));
        assertThat(html)
                .contains("&lt;script&gt;&amp;", "&lt;/title&gt;&lt;img&gt;", "&lt;b&gt;", "<polyline")
                .doesNotContain("<script", "<img", "<b>", "href", "src=", "NaN");
    }

    @Test
    void aSimulationInWhichNothingRanStillHasAReport() {
        Schedule empty = new Schedule(List.of(), 4, 0, 3);
        assertThat(HtmlReport.render("t", List.of(Metrics.of("easy", empty)), List.of(empty)))
                .contains("no machine would take: 3")
                .doesNotContain("NaN", "Infinity");
    }

    @Test
    void curvesShowWhatRanAndWaited() {
        double[] busy = Curves.percentBusy(SCHEDULE, 200_000);
        assertThat(new double[] {busy[0], busy[99], busy[100], busy[199]}).containsExactly(100, 100, 25, 25);
        double[] waiting = Curves.waiting(SCHEDULE, 200_000);
        assertThat(new double[] {waiting[49], waiting[50], waiting[99], waiting[100]})
                .containsExactly(0, 1, 1, 0);
        double[] started = Curves.percentStarted(SCHEDULE, 50);
        assertThat(new double[] {started[0], started[198], started[199]})
                .containsExactly(new double[] {50, 50, 100}, within(1e-9));
    }
}
