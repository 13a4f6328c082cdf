package dev.dunlin.api.task;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job's use of a task type.
 *
 * @param name {@code NAME}, for its highest version, or {@code NAME@VERSION}
 * @param with the parameters, whose values may hold placeholders
 * @param declared the server fills it in, and the job keeps it whatever becomes of the catalogue
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record TypeCall(
        String name, Map<String, String> with, @Nullable TaskType declared) {
    /** What JSON leaves out arrives as null. */
    public TypeCall {
        if (name == null || name.isBlank()) {
            throw badInput("The job's type has no name.");
        }
        with = Collections.unmodifiableMap(new TreeMap<>(requireNonNullElse(with, Map.of())));
    }

    /** The name and then each {@code key=value}. In this form placeholders are filled as in any command. */
    public List<String> words() {
        return Stream.concat(
                        Stream.of(name), with.entrySet().stream().map(each -> each.getKey() + "=" + each.getValue()))
                .toList();
    }

    /** The parameters from {@code key=value} words. Of two with one key, the later counts. */
    public static Map<String, String> parse(List<String> pairs) {
        Map<String, String> parameters = new LinkedHashMap<>();
        for (String pair : pairs) {
            int equals = pair.indexOf('=');
            if (equals < 1) {
                throw badInput("Give a parameter as NAME=VALUE, not as '" + pair + "'.");
            }
            parameters.put(pair.substring(0, equals), pair.substring(equals + 1));
        }
        return parameters;
    }
}
