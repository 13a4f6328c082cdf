package dev.dunlin.server.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;

import dev.dunlin.api.Projection;
import dev.dunlin.api.Spending;
import dev.dunlin.protocol.text.Costs;
import dev.dunlin.protocol.text.Outlooks;
import j2html.tags.DomContent;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** When a job is expected to start and finish, and how its deadline and its budget stand. */
final class ProjectionView {
    private ProjectionView() {}

    static @Nullable DomContent of(Projection projection, Spending spending) {
        Map<String, String> rows = Outlooks.rows(projection, System.currentTimeMillis());
        rows.putAll(Costs.rows(spending));
        boolean bad =
                projection.promise() == Projection.Promise.AT_RISK || projection.promise() == Projection.Promise.MISSED;
        return rows.isEmpty()
                ? null
                : div(each(
                                rows,
                                (label, text) -> p(strong(label), span(text))
                                        .withCondClass(
                                                (bad && label.equals("Deadline")) || label.equals("Budget"), "bad")))
                        .withClass("outlook");
    }
}
