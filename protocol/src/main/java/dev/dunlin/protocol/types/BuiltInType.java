package dev.dunlin.protocol.types;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.task.Parameter;
import dev.dunlin.api.task.TaskType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types that every pool has. Each is a process, so a task of it is a command like any other. */
public enum BuiltInType {
    ANT(
            "Runs Apache Ant, which comes with Dunlin.",
            text("file", "build.xml", "The build file."),
            text("basedir", "", "The base directory, in place of the one that the build file names."),
            text("target", "", "Targets, separated by spaces, in place of the default one."),
            text("lib", "", "A class path on the agent, with further tasks for Ant."),
            new Parameter(
                    "properties", Parameter.Kind.MAP, List.of(), null, "Each properties.KEY sets the property KEY.")),
    COMMAND("Runs a program.", text("program", null, "Its name or path."), arguments()),
    JAVA(
            "Runs a main class on the agent's own Java.",
            text("main", null, "The class."),
            text("classpath", ".", "As for java -cp, on the agent."),
            text("options", "", "For the JVM, separated like the arguments."),
            arguments()),
    SCRIPT("Runs a script in /bin/sh.", text("script", null, "Its text. The values of placeholders stay data."));

    public static final String ANT_BASE = "-Dbasedir=";

    private static final Pattern PIECE = Pattern.compile("\\G(?:(\\s++)|'([^']*+)'|\"([^\"]*+)\"|([^\\s'\"]++))");

    @SuppressWarnings("ImmutableEnumChecker") // its lists are unmodifiable
    private final TaskType type;

    BuiltInType(String description, Parameter... parameters) {
        type = new TaskType(
                name().toLowerCase(Locale.ROOT), "1", description, List.of(parameters), List.of(), true, null, null);
    }

    private static Parameter text(String name, @Nullable String fallback, String description) {
        return new Parameter(name, Parameter.Kind.TEXT, List.of(), fallback, description);
    }

    private static Parameter arguments() {
        return text("arguments", "", "Separated by spaces. Quotes keep one together.");
    }

    public static List<TaskType> all() {
        return Stream.of(values()).map(each -> each.type).toList();
    }

    /** @param reference {@code NAME} or {@code NAME@VERSION} */
    public static Optional<BuiltInType> named(String reference) {
        return Stream.of(values())
                .filter(each -> each.type.answersTo(reference))
                .findFirst();
    }

    public TaskType type() {
        return type;
    }

    /** With its placeholders still in it. An agent puts its own Ant or Java in place of the first word. */
    List<String> command(Map<String, String> with) {
        UnaryOperator<String> value = name -> requireNonNull(with.get(name));
        List<String> command = new ArrayList<>();
        switch (this) {
            case ANT -> {
                command.add("ant");
                if (!value.apply("lib").isEmpty()) {
                    Collections.addAll(command, "-lib", value.apply("lib"));
                }
                Collections.addAll(command, "-noinput", "-f", value.apply("file"));
                if (!value.apply("basedir").isEmpty()) {
                    command.add(ANT_BASE + value.apply("basedir"));
                }
                // Ant takes the next word for the value of a bare -Dkey, but not of -Dkey=.
                Parameter.entries("properties", with).forEach((key, text) -> command.add("-D" + key + "=" + text));
                command.addAll(split(value.apply("target")));
            }
            case COMMAND -> command.add(value.apply("program"));
            case JAVA -> {
                command.add("java");
                command.addAll(split(value.apply("options")));
                Collections.addAll(command, "-cp", value.apply("classpath"), value.apply("main"));
            }
            case SCRIPT -> command.add(value.apply("script"));
        }
        command.addAll(split(with.getOrDefault("arguments", "")));
        return command;
    }

    /** It happens before placeholders are filled, so a value never becomes several words. */
    private static List<String> split(String text) {
        List<String> words = new ArrayList<>();
        Matcher piece = PIECE.matcher(text + " ");
        StringBuilder word = null;
        int end = 0;
        while (piece.find()) {
            end = piece.end();
            if (piece.group(1) == null) {
                word = word == null ? new StringBuilder() : word;
                word.append(requireNonNullElse(piece.group(2), requireNonNullElse(piece.group(3), piece.group())));
            } else if (word != null) {
                words.add(word.toString());
                word = null;
            }
        }
        if (end <= text.length()) {
            throw badInput("A quote is not closed in: " + text);
        }
        return words;
    }
}
