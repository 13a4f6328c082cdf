package dev.dunlin.client.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Learnt;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Predicted;
import dev.dunlin.api.Variation;
import dev.dunlin.client.files.Uploader;
import java.net.URLEncoder;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The routes for run times. A user that is null is the caller. */
public final class PredictionsApi {
    private final Calls calls;

    PredictionsApi(Calls calls) {
        this.calls = calls;
    }

    /** Its input files are measured, and not sent. */
    public Predicted of(JobSpec job, Variation variation) {
        return calls.send(
                "POST",
                "/api/predictions" + query(variation),
                Uploader.listOnly(variation.declareIn(job)),
                Predicted.class);
    }

    public Predicted of(long job, Variation variation) {
        return calls.get("/api/jobs/" + job + "/prediction" + query(variation), Predicted.class);
    }

    public List<Learnt> kinds(@Nullable String user) {
        return List.of(calls.get("/api/kinds?limit=" + Limits.LEARNT_KINDS + forUser(user), Learnt[].class));
    }

    public Learnt forget(@Nullable String user, String kind) {
        return calls.send(
                "DELETE", "/api/kinds?kind=" + URLEncoder.encode(kind, UTF_8) + forUser(user), null, Learnt.class);
    }

    private static String forUser(@Nullable String user) {
        return user == null ? "" : "&user=" + Calls.segment(user);
    }

    private static String query(Variation variation) {
        StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
        variation
                .params()
                .forEach((name, values) -> query.add("param="
                        + Calls.segment(values.stream()
                                .map(value -> value.replace(",", "\\,"))
                                .collect(Collectors.joining(",", name + "=", "")))));
        variation.cpus().forEach(count -> query.add("cpus=" + count));
        variation.agents().forEach(agent -> query.add("on=" + Calls.segment(agent)));
        return query.toString();
    }
}
