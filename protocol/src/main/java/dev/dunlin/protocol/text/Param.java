package dev.dunlin.protocol.text;

import static dev.dunlin.api.DunlinException.badInput;

import java.util.List;
import java.util.stream.Stream;

/** A parameter of a sweep, with its values. */
public record Param(String name, List<String> values) {
    /** Reads {@code name=a,b,c}. A backslash keeps a comma within a value. */
    public static Param parse(String text) {
        String[] parts = text.split("=", 2);
        if (parts.length < 2 || parts[0].isBlank() || parts[1].isEmpty()) {
            throw badInput("'" + text + "' is not a parameter. Write it as name=a,b,c.");
        }
        return new Param(
                parts[0].strip(),
                Stream.of(parts[1].split("(?<!\\\\),", -1))
                        .map(value -> value.replace("\\,", ","))
                        .toList());
    }
}
