package dev.dunlin.protocol;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Limits;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What expressions see of an agent: a map from names to text, truth values, numbers, and lists of those. */
public final class AgentFacts {
    // The built-in facts. Neither an owner's attributes nor a sensor may use their names.
    public static final Set<String> TEXTS = Set.of("name", "host", "os", "arch");
    public static final Set<String> NUMBERS = Stream.concat(
                    Stream.of("cpus", "memory", "gpus", "freeDisk", "load", "speed", Holdings.BANDWIDTH),
                    MessageSpeeds.FACTS.stream())
            .collect(Collectors.toUnmodifiableSet());
    public static final Set<String> SIZES = Set.of("memory", "freeDisk", Holdings.BANDWIDTH);
    public static final String RESOURCES = "resources";

    /** Set by the server, from the agent's invitation. An agent without a group lacks it. */
    public static final String GROUP = "group";

    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w{0,63}");

    /** CEL cannot read these after a dot. */
    private static final Set<String> KEYWORDS = Set.of("in", "true", "false", "null");

    private AgentFacts() {}

    public static boolean builtIn(String name) {
        return TEXTS.contains(name)
                || NUMBERS.contains(name)
                || name.equals(RESOURCES)
                || name.equals(GROUP)
                || name.equals(Holdings.FACT);
    }

    /** All facts of an agent: those that it reports, and those that follow from its profile. */
    public static Map<String, Object> of(AgentProfile profile, Map<String, Object> reported) {
        Map<String, Object> facts = new TreeMap<>(check(reported));
        Resources resources = profile.resources();
        facts.put("name", profile.name());
        facts.put("cpus", resources.cpus());
        facts.put("memory", resources.memoryBytes());
        facts.put("gpus", resources.amount(Resources.GPU));
        facts.put(RESOURCES, resources.named());
        return Collections.unmodifiableMap(facts);
    }

    /** Refuses what is past the limits, and returns the facts with each number as a long or a double. */
    public static Map<String, Object> check(Map<String, Object> facts) {
        if (facts.size() > Limits.FACTS) {
            throw badInput("An agent may have at most " + Limits.FACTS + " facts.");
        }
        Map<String, Object> checked = new TreeMap<>();
        facts.forEach((name, value) -> {
            if (!NAME.matcher(name).matches()) {
                throw badInput("'" + name
                        + "' is not an attribute's name. Use up to 64 letters, digits and _, and start with a letter.");
            }
            if (KEYWORDS.contains(name)) {
                throw badInput("'" + name + "' cannot be an attribute's name, because it is a word of expressions.");
            }
            if (value instanceof List<?> list && list.size() > Limits.FACT_ITEMS) {
                throw badInput("The list '" + name + "' is over the limit of " + Limits.FACT_ITEMS + " items.");
            }
            checked.put(
                    name,
                    value instanceof List<?> list
                            ? list.stream().map(item -> single(name, item)).toList()
                            : single(name, value));
        });
        return checked;
    }

    private static Object single(String name, @Nullable Object value) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).longValue();
        }
        if (value instanceof Number other) {
            return other.doubleValue();
        }
        if (value instanceof Boolean || (value instanceof String text && text.length() <= Limits.FACT_CHARS)) {
            return value;
        }
        throw badInput("'" + name + "' must be a number, true or false, a text of up to " + Limits.FACT_CHARS
                + " characters, or a list of those.");
    }
}
