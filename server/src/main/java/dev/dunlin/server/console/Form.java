package dev.dunlin.server.console;

import static dev.dunlin.api.DunlinException.badInput;
import static j2html.TagCreator.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.api.Limits;
import dev.dunlin.api.Units;
import dev.dunlin.protocol.wire.Secrets;
import dev.dunlin.server.http.Requests;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.eclipse.jetty.util.UrlEncoded;

/** What a form has sent. Its text is for the audit log, and so leaves passwords out. */
final class Form {
    private final Map<String, List<String>> fields = new LinkedHashMap<>();

    private final String body;

    private Form(String body) {
        this.body = body;
    }

    static Form read(Context context) throws IOException {
        return read(context, Limits.SETTING_BYTES);
    }

    static Form read(Context context, int limit) throws IOException {
        String body = new String(Requests.body(context, "The form", limit).readAllBytes(), UTF_8);
        Form form = new Form(body);
        try {
            // Browsers send each line break as CRLF, which a script would choke on.
            UrlEncoded.decodeTo(
                    body,
                    (name, value) -> form.fields
                            .computeIfAbsent(name, _ -> new ArrayList<>())
                            .add(value.replace("\r\n", "\n")),
                    UTF_8);
        } catch (IllegalArgumentException e) {
            throw badInput("The form is not encoded as browsers do it.");
        }
        context.attribute(Requests.BODY, form);
        return form;
    }

    List<String> all(String name) {
        return fields.getOrDefault(name, List.of());
    }

    /** Just as it was typed; empty if it was not sent. */
    String exact(String name) {
        return all(name).stream().findFirst().orElse("");
    }

    String text(String name) {
        return exact(name).strip();
    }

    Optional<String> given(String name) {
        return Optional.of(text(name)).filter(text -> !text.isEmpty());
    }

    List<String> lines(String name) {
        return exact(name).lines().filter(line -> !line.isBlank()).toList();
    }

    Optional<Integer> integer(String name) {
        return given(name).map(text -> (int) Requests.parse(name, text, Integer.MIN_VALUE, Integer.MAX_VALUE));
    }

    Optional<Double> decimal(String name) {
        return given(name).map(text -> {
            try {
                return Double.valueOf(text);
            } catch (NumberFormatException e) {
                throw badInput("'" + name + "' must be a number, not '" + text + "'.");
            }
        });
    }

    Optional<Duration> duration(String name) {
        return given(name).map(Units::parseDuration);
    }

    <T> T choice(String name, T[] choices) {
        return Requests.choice(name, text(name), choices);
    }

    /** The same for two forms only if all their fields are, passwords included. */
    String fingerprint() {
        return Secrets.hash(body);
    }

    @Override
    public String toString() {
        return fields.entrySet().stream()
                .filter(field -> !field.getKey().endsWith("password"))
                .map(field -> field.getKey() + "=" + String.join(",", field.getValue()))
                .collect(Collectors.joining(" "));
    }
}
