package dev.dunlin.api.task;

import static dev.dunlin.api.DunlinException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dunlin.api.Limits;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One version of an entry in the catalogue.
 *
 * @param pausable whether a task that has started can be paused
 * @param className of its {@link Task}; null for a built-in type
 * @param jar the SHA-256 of the jar that holds it; null for a built-in type
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TaskType(
        String name,
        String version,
        String description,
        List<Parameter> parameters,
        List<Parameter> outputs,
        boolean pausable,
        @Nullable String className,
        @Nullable String jar)
        implements Serializable {
    /** By name, and then from the lowest version to the highest. */
    public static final Comparator<TaskType> ORDER =
            Comparator.comparing(TaskType::name).thenComparing(TaskType::versionNumbers, Arrays::compare);

    private int[] versionNumbers() {
        return Stream.of(version.split("\\.", -1)).mapToInt(Integer::parseInt).toArray();
    }

    public String label() {
        return name + "@" + version;
    }

    /** @param reference {@code NAME} or {@code NAME@VERSION} */
    public boolean answersTo(String reference) {
        return reference.equals(name) || reference.equals(label());
    }

    /** @param key a parameter's name, or {@code name.key} for an entry of a map */
    public Parameter parameter(String key) {
        for (Parameter parameter : parameters) {
            boolean map = parameter.kind() == Parameter.Kind.MAP;
            if (map
                    ? key.startsWith(parameter.name() + ".") && !key.endsWith(".") && !key.contains("=")
                    : key.equals(parameter.name())) {
                return parameter;
            }
        }
        throw badInput("The type " + label() + " has no parameter '" + key + "'. It has: " + names(parameters) + ".");
    }

    /** @param earlier the outputs that the attempt has set so far */
    public void checkOutput(String output, String value, Map<String, String> earlier) {
        outputs.stream()
                .filter(each -> each.name().equals(output))
                .findFirst()
                .orElseThrow(() -> badInput(
                        "The type " + label() + " has no output '" + output + "'. It has: " + names(outputs) + "."))
                .check(value);
        if (value.chars().anyMatch(c -> c == 0 || c == '\n' || c == '\r')) {
            throw badInput("The output '" + output + "' must be one line, without a NUL character.");
        }
        Map<String, String> all = new HashMap<>(earlier);
        all.put(output, value);
        Limits.checkBytes(
                "The sum of its outputs",
                all.entrySet().stream()
                        .mapToLong(each -> (each + "\n").getBytes(UTF_8).length)
                        .sum(),
                Limits.VALUES_BYTES);
    }

    private static String names(List<Parameter> declared) {
        return declared.isEmpty()
                ? "none"
                : declared.stream()
                        .map(each -> each.name() + (each.kind() == Parameter.Kind.MAP ? ".KEY" : ""))
                        .collect(Collectors.joining(", "));
    }

    /** Adds the defaults, and refuses unknown and missing parameters. It does not look at the values. */
    public Map<String, String> complete(Map<String, String> given) {
        given.keySet().forEach(this::parameter);
        Map<String, String> all = new LinkedHashMap<>(given);
        for (Parameter parameter : parameters) {
            if (parameter.defaultValue() != null) {
                all.putIfAbsent(parameter.name(), parameter.defaultValue());
            } else if (parameter.required() && !all.containsKey(parameter.name())) {
                throw badInput("The type " + label() + " needs the parameter '" + parameter.name() + "'.");
            }
        }
        return all;
    }

    /** As {@link #complete}, for values without placeholders, which it checks too. */
    public Map<String, String> check(Map<String, String> given) {
        Map<String, String> all = complete(given);
        all.forEach((key, value) -> parameter(key).check(value));
        return all;
    }
}
