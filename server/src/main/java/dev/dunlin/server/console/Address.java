package dev.dunlin.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.server.http.Searches;
import dev.dunlin.server.http.Sessions;
import io.javalin.http.Context;
import java.net.URLEncoder;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A place in the console. All that a page shows is chosen in its address, so that a link shows others the same. */
record Address(String path, Map<String, String> query) {
    static final String HOME = Sessions.CONSOLE;
    static final String JOBS = HOME + "/jobs";
    static final String JOB = JOBS + "/{job}";
    static final String TASK = JOB + "/tasks/{task}";
    static final String SUBMIT = HOME + "/submit";
    static final String PREDICTIONS = HOME + "/predictions";
    static final String FEDERATION = HOME + "/federation";
    static final String AGENTS = HOME + "/agents";
    static final String SCHEDULING = HOME + "/scheduling";
    static final String USAGE = HOME + "/usage";
    static final String USERS = HOME + "/users";
    static final String ACCOUNT = HOME + "/account";
    static final String AUDIT = HOME + "/audit";
    static final String SIGN_IN = HOME + "/sign-in";
    static final String SIGN_OUT = HOME + "/sign-out";

    static Address of(String path) {
        return new Address(path, Map.of());
    }

    static Address of(Context context) {
        Address address = of(context.path());
        for (String name : context.queryParamMap().keySet()) {
            address = address.with(name, Searches.text(context, name));
        }
        return address;
    }

    static String job(long job) {
        return JOBS + "/" + job;
    }

    static Address tasks(long job) {
        return of(job(job) + "/tasks");
    }

    static String task(long job, int task) {
        return job(job) + "/tasks/" + task;
    }

    static String agent(String name) {
        return AGENTS + "/" + encode(name);
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /** @param value null leaves it out */
    Address with(String name, @Nullable Object value) {
        Map<String, String> changed = new TreeMap<>(query);
        changed.compute(name, (_, _) -> value == null ? null : value.toString());
        return new Address(path, changed);
    }

    /** Another filter or order starts from the first page. */
    Address narrowed(String name, @Nullable Object value) {
        return with("offset", null).with(name, value);
    }

    @Override
    public String toString() {
        return query.isEmpty()
                ? path
                : query.entrySet().stream()
                        .map(each -> encode(each.getKey()) + "=" + encode(each.getValue()))
                        .collect(Collectors.joining("&", path + "?", ""));
    }
}
