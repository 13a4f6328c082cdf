package dev.dunlin.api.task;

import static dev.dunlin.api.DunlinException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the file in which a jar declares its types, so that a server never has to load their code. */
public final class Descriptor {
    public static final String PATH = "META-INF/dunlin-types.properties";

    private static final Pattern NAME = Pattern.compile("[A-Za-z][\\w-]{0,63}");
    private static final Pattern VERSION = Pattern.compile("(0|[1-9]\\d{0,8})(\\.(0|[1-9]\\d{0,8})){0,3}");

    /** In the file's order. Each key is removed as it is understood. */
    private final Map<String, String> unread = new LinkedHashMap<>();

    private Descriptor(String text) throws IOException {
        new Properties() {
            @Override
            public synchronized @Nullable Object put(Object key, Object value) {
                if (unread.put(key.toString(), value.toString().strip()) != null) {
                    throw badInput("'" + key + "' is given twice.");
                }
                return null;
            }
        }.load(new StringReader(text));
    }

    /** @param jar the hash to give the types */
    public static List<TaskType> read(InputStream content, @Nullable String jar) throws IOException {
        byte[] bytes = content.readNBytes(Limits.DESCRIPTOR_BYTES + 1);
        Limits.checkBytes(PATH, bytes.length, Limits.DESCRIPTOR_BYTES);
        try {
            return new Descriptor(new String(bytes, UTF_8).replaceFirst("^\\x{FEFF}", "")).types(jar);
        } catch (DunlinException | IllegalArgumentException e) {
            throw badInput("In " + PATH + ": " + e.getMessage());
        }
    }

    private List<TaskType> types(@Nullable String jar) {
        List<TaskType> types = names("").stream().map(name -> type(name, jar)).toList();
        if (!unread.isEmpty()) {
            throw badInput("The key '" + unread.keySet().iterator().next() + "' is unknown.");
        }
        if (types.isEmpty()) {
            throw badInput("It declares no type.");
        }
        return types;
    }

    /** The words that follow the prefix in the keys. */
    private List<String> names(String prefix) {
        List<String> names = unread.keySet().stream()
                .filter(key -> key.startsWith(prefix))
                .map(key -> key.substring(prefix.length()).split("\\.", 2)[0])
                .distinct()
                .toList();
        for (String name : names) {
            if (!NAME.matcher(name).matches()) {
                throw badInput("'" + name
                        + "' is not a name. Use up to 64 letters, digits, _ and -, and start with a letter.");
            }
        }
        return names;
    }

    private TaskType type(String name, @Nullable String jar) {
        String version = need(name + ".version");
        if (!VERSION.matcher(version).matches()) {
            throw badInput("'" + version + "' is not a version such as 1 or 2.0.3.");
        }
        String pausable = take(name + ".pausable", "false");
        new Parameter(name + ".pausable", Parameter.Kind.BOOLEAN, List.of(), null, "").check(pausable);
        return new TaskType(
                name,
                version,
                take(name + ".description", ""),
                parameters(name + ".parameter.", true),
                parameters(name + ".output.", false),
                Boolean.parseBoolean(pausable),
                need(name + ".class"),
                jar);
    }

    private List<Parameter> parameters(String prefix, boolean input) {
        return names(prefix).stream()
                .map(name -> parameter(prefix + name, name, input))
                .toList();
    }

    private Parameter parameter(String key, String name, boolean input) {
        String word = need(key);
        List<String> choices = word.contains("|")
                ? Stream.of(word.split("\\|", -1)).map(String::strip).toList()
                : List.of();
        Parameter.Kind kind = !choices.isEmpty()
                ? Parameter.Kind.TEXT
                : Stream.of(Parameter.Kind.values())
                        .filter(each -> each.toString().equals(word) && (input || each != Parameter.Kind.MAP))
                        .findFirst()
                        .orElseThrow(() -> badInput("'" + key + "' must be text, integer, number, boolean, "
                                + (input ? "map, " : "") + "or choices such as a|b, not '" + word + "'."));
        String fallback = input && kind != Parameter.Kind.MAP ? unread.remove(key + ".default") : null;
        Parameter parameter = new Parameter(name, kind, choices, fallback, take(key + ".description", ""));
        if (fallback != null) {
            parameter.check(fallback);
        }
        return parameter;
    }

    private String take(String key, String fallback) {
        return requireNonNullElse(unread.remove(key), fallback);
    }

    private String need(String key) {
        String value = take(key, "");
        if (value.isEmpty()) {
            throw badInput("'" + key + "' is missing.");
        }
        return value;
    }
}
