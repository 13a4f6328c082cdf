package dev.dunlin.protocol;

import dev.dunlin.api.JobSpec;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A job's command, parsed once, that gives each task's arguments. Values are never searched for placeholders. */
public final class CommandTemplate {
    /** Text followed by the value of a placeholder, or by nothing if {@code value} is -1. */
    private record Piece(String text, int value) {}

    private final List<List<Piece>> arguments = new ArrayList<>();
    private final BitSet used = new BitSet();
    private final @Nullable String script;

    public CommandTemplate(JobSpec spec) {
        List<String> names = new Sweep(spec).names();
        Map<String, Integer> positions = new HashMap<>();
        for (int i = 0; i < names.size(); i++) {
            positions.put(names.get(i), i);
        }
        if (spec.shell()) {
            script = toScript(parse(String.join(" ", spec.command()), positions, true));
        } else {
            script = null;
            spec.command().forEach(argument -> arguments.add(parse(argument, positions, false)));
        }
    }

    /** Whether the command mentions the placeholder at this position of {@link Sweep#names}. */
    public boolean uses(int position) {
        return used.get(position);
    }

    /** @param values from {@link Sweep#values} */
    public List<String> fill(List<String> values) {
        if (script != null) {
            StringBuilder assignments = new StringBuilder();
            used.stream().forEach(i -> assignments.append(variable(i) + "=" + ShellSyntax.quote(values.get(i)) + "; "));
            return List.of("/bin/sh", "-c", assignments + script);
        }
        List<String> command = new ArrayList<>(arguments.size());
        for (List<Piece> pieces : arguments) {
            StringBuilder argument = new StringBuilder();
            for (Piece piece : pieces) {
                argument.append(piece.text()).append(piece.value() < 0 ? "" : values.get(piece.value()));
            }
            command.add(argument.toString());
        }
        return command;
    }

    private List<Piece> parse(String text, Map<String, Integer> positions, boolean shell) {
        List<Piece> pieces = new ArrayList<>();
        int start = 0;
        int open = -1;
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) == '{') {
                // To a shell, ${name} is its own variable even if the job has a placeholder of that name.
                open = shell && i > 0 && text.charAt(i - 1) == '$' ? -1 : i;
            } else if (text.charAt(i) == '}' && open >= 0) {
                Integer position = positions.get(text.substring(open + 1, i));
                if (position != null) {
                    pieces.add(new Piece(text.substring(start, open), position));
                    used.set(position);
                    start = i + 1;
                }
                open = -1;
            }
        }
        pieces.add(new Piece(text.substring(start), -1));
        return pieces;
    }

    /**
     * Values reach the script as variables. Pasting them in quoted would break, and could run them, wherever the
     * user has put quotes around the placeholder too.
     */
    private static String toScript(List<Piece> pieces) {
        StringBuilder script = new StringBuilder();
        ShellSyntax syntax = new ShellSyntax();
        for (Piece piece : pieces) {
            script.append(piece.text());
            syntax.read(piece.text());
            if (piece.value() >= 0) {
                script.append(syntax.expand(variable(piece.value())));
            }
        }
        return script.toString();
    }

    private static String variable(int position) {
        return "dunlin_value_" + position;
    }
}
