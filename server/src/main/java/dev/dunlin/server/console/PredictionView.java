package dev.dunlin.server.console;

import static j2html.TagCreator.each;
import static j2html.TagCreator.form;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.p;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Learnt;
import dev.dunlin.api.Predicted;
import dev.dunlin.api.Variation;
import dev.dunlin.protocol.text.PredictionWords;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.Gate;
import dev.dunlin.server.http.PredictionRoutes;
import dev.dunlin.server.http.Searches;
import dev.dunlin.server.http.WebServer;
import dev.dunlin.server.jobs.PredictionQueries;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import j2html.tags.DomContent;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How long a command or a job's tasks take, and what has been learnt of the caller's tasks. */
final class PredictionView implements WebServer.Routes {
    private final PredictionQueries queries;

    PredictionView(Services services) {
        queries = services.predictions();
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(Address.PREDICTIONS, Page.handler(this::page), Access.USER);
    }

    private Page page(Context context) {
        String command = Searches.text(context, "command");
        int offset = Searches.offset(context);
        List<Learnt> kinds = queries.kinds(Gate.caller(context), null, offset, Table.PAGE_ROWS + 1);
        List<Learnt> shown = kinds.subList(0, Math.min(kinds.size(), Table.PAGE_ROWS));
        return Page.still(
                "Predictions",
                Address.PREDICTIONS,
                Parts.heading(null, h1("Predictions")),
                question(
                        context,
                        Controls.field(
                                "Command",
                                Controls.line("command", command)
                                        .withClass("code")
                                        .withPlaceholder("python train.py --size {size}"))),
                command == null
                        ? null
                        : answer(
                                context,
                                variation -> queries.predict(Gate.caller(context), JobSpec.shell(command), variation)),
                Parts.card(
                        "Learnt from your tasks",
                        null,
                        shown.isEmpty()
                                ? Parts.empty("Nothing yet", "Dunlin learns from each of your tasks that succeeds.")
                                : each(
                                        kinds(shown),
                                        Table.pager(
                                                Address.of(context),
                                                offset,
                                                shown.size(),
                                                kinds.size() > shown.size(),
                                                null))));
    }

    static DomContent ofJob(Context context, PredictionQueries queries, long job) {
        return each(answer(context, variation -> queries.predict(job, variation)), question(context, null));
    }

    private static DomContent question(Context context, @Nullable DomContent subject) {
        return Parts.card(
                "Suppose",
                Parts.muted("Several values give a table"),
                form(Parts.padded(
                                subject,
                                Controls.row(
                                        Controls.field(
                                                "Parameters",
                                                Controls.lines("param", 2)
                                                        .withText(String.join("\n", context.queryParams("param")))
                                                        .withPlaceholder("size=100,200")),
                                        Controls.field(
                                                "CPUs",
                                                Controls.line("cpus", Searches.text(context, "cpus"))
                                                        .withPlaceholder("1,2,4")),
                                        Controls.field(
                                                "Agents",
                                                Controls.line("on", Searches.text(context, "on"))
                                                        .withPlaceholder("wherever it usually runs"))),
                                p(Controls.primary("Predict"))))
                        .withMethod("get")
                        .withAction(context.path()));
    }

    /** A mistake is shown beside the form, so that what was typed stays. */
    private static DomContent answer(Context context, Function<Variation, Predicted> predict) {
        Predicted predicted;
        try {
            predicted = predict.apply(PredictionRoutes.variation(context));
        } catch (DunlinException e) {
            if (e.code() != DunlinException.Code.BAD_INPUT && e.code() != DunlinException.Code.NOT_FOUND) {
                throw e;
            }
            return Parts.banner("mistake", "paused", p(e.getMessage()));
        }
        List<Predicted.Row> rows = predicted.rows();
        Table<Integer> table = new Table<>(row -> "prediction-" + row);
        for (PredictionWords.Column column : PredictionWords.columns(rows)) {
            Table.Cell<Integer> cell = row -> column.cell().apply(rows.get(row));
            table = column.number() ? table.number(column.name(), cell) : table.column(column.name(), cell);
        }
        return each(
                predicted.warnings().isEmpty()
                        ? null
                        : Parts.banner("doubts", "paused", p(String.join(" ", predicted.warnings()))),
                Parts.card(
                        "Time of a task",
                        Parts.muted("Nine in ten stay within the bound"),
                        table.of(IntStream.range(0, rows.size()).boxed().toList()),
                        Parts.padded(each(
                                predicted.kinds(),
                                kind -> p(PredictionWords.summary(kind)).withClass("muted")))));
    }

    private static DomContent kinds(List<Learnt> kinds) {
        return new Table<Learnt>(kind -> "kind-" + kinds.indexOf(kind))
                .wide("Kind", kind -> Parts.clipped(kind.kind()))
                .number("Runs", kind -> Words.count(kind.runs()))
                .number("Median", kind -> PredictionWords.time(kind.medianMillis()))
                .column("Parameters", kind -> Parts.clipped(String.join(", ", kind.parameters())))
                .least()
                .column("Accuracy", PredictionWords::scores)
                .minor()
                .column("Last run", kind -> kind.lastRunAtMillis() == null ? null : Parts.ago(kind.lastRunAtMillis()))
                .minor()
                .of(kinds);
    }
}
