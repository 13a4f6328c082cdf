package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a task's time is made of: parts that follow each other, with formulas in the job's parameters. The formulas
 * need only be proportional to the truth, since a factor for each is fitted to recorded runs.
 *
 * @param let named formulas, each of which may use those before it. A parameter of the same name replaces one.
 * @param sharedNetwork whether all messages take turns on one medium
 */
public record PerformanceModel(String name, Map<String, String> let, boolean sharedNetwork, List<Part> parts) {

    /** How a part's work is spread over the CPUs, and which messages they send. */
    public enum Pattern {
        SERIAL(),
        INDEPENDENT("pieces"),
        WAVEFRONT("blocks", "across", "down", "delay", "bytes-across", "bytes-down"),
        EXCHANGE("bytes", "neighbours"),
        REDUCTION("bytes"),
        BROADCAST("bytes"),
        GATHER("bytes"),
        ALL_TO_ALL("bytes");

        private final String settings;

        Pattern(String... settings) {
            this.settings = ("repeat " + String.join(" ", settings)).strip();
        }

        public List<String> settings() {
            return List.of(settings.split(" "));
        }

        @JsonCreator
        public static Pattern parse(String text) {
            return Arrays.stream(values())
                    .filter(pattern -> pattern.toString().equalsIgnoreCase(text))
                    .findFirst()
                    .orElseThrow(() -> badInput("'" + text + "' is not a pattern. There are: "
                            + Arrays.stream(values()).map(Pattern::toString).collect(Collectors.joining(", ")) + "."));
        }

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /**
     * @param work formulas by name, each for all CPUs together
     * @param settings formulas by the names that the pattern has
     */
    public record Part(String name, Pattern pattern, Map<String, String> work, Map<String, String> settings) {
        public Part {
            checkName("A part", name);
            if (pattern == null) {
                throw badInput("The part '" + name + "' needs a pattern.");
            }
            work = formulas(work);
            settings = formulas(settings);
            for (String setting : settings.keySet()) {
                if (!pattern.settings().contains(setting)) {
                    throw badInput("The pattern " + pattern + " has no '" + setting + "'. It has: work, "
                            + String.join(", ", pattern.settings()) + ".");
                }
            }
        }

        /** Refuses a part that lacks what its pattern needs. */
        public Part complete() {
            String needed =
                    pattern == Pattern.WAVEFRONT ? "blocks" : pattern.settings().contains("bytes") ? "bytes" : "work";
            if (needed.equals("work") ? work.isEmpty() : !settings.containsKey(needed)) {
                throw badInput("The part '" + name + "' needs '" + needed + "'.");
            }
            return this;
        }

        public static Part of(String name, Pattern pattern, String work) {
            return new Part(name, pattern, Map.of("work", work), Map.of());
        }

        public Part with(String setting, String formula) {
            Map<String, String> more = new LinkedHashMap<>(settings);
            more.put(setting, formula);
            return new Part(name, pattern, work, more);
        }
    }

    /** What JSON leaves out arrives as null. */
    public PerformanceModel {
        checkName("A model", name);
        let = formulas(let);
        parts = List.copyOf(requireNonNullElse(parts, List.of()));
        if (parts.isEmpty()) {
            throw badInput("A model needs at least one part.");
        }
        if (parts.stream().mapToInt(part -> Math.max(1, part.work().size())).sum() > Limits.MODEL_TERMS) {
            throw badInput("A model may have at most " + Limits.MODEL_TERMS + " parts and work formulas.");
        }
        Set<String> names = new HashSet<>();
        for (Part part : parts) {
            if (!names.add(part.complete().name())) {
                throw badInput("The model has two parts named '" + part.name() + "'.");
            }
        }
    }

    public static PerformanceModel of(String name, Part... parts) {
        return new PerformanceModel(name, Map.of(), false, List.of(parts));
    }

    private static void checkName(String what, String name) {
        if (name == null || name.isBlank() || name.length() > Limits.NAME_CHARS) {
            throw badInput(what + " needs a name of 1 to " + Limits.NAME_CHARS + " characters.");
        }
    }

    private static Map<String, String> formulas(Map<String, String> given) {
        Map<String, String> formulas = new LinkedHashMap<>(requireNonNullElse(given, Map.of()));
        if (formulas.size() > Limits.EXPRESSIONS) {
            throw badInput("A model may name at most " + Limits.EXPRESSIONS + " formulas.");
        }
        formulas.forEach((name, formula) -> {
            checkName("A formula", name);
            if (formula == null) {
                throw badInput("'" + name + "' needs a formula.");
            }
        });
        return Collections.unmodifiableMap(formulas);
    }
}
