package dev.dunlin.protocol;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.CpuRange;
import dev.dunlin.api.JobSpec;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A job's command, parsed once, that gives each task's arguments. Values are never searched for placeholders. */
public final class CommandTemplate {
    /** Text followed by the value of a placeholder, by those of a reference, or by nothing if {@code value} is -1. */
    private record Piece(String text, int value, @Nullable Reference reference) {}

    private final List<List<Piece>> arguments = new ArrayList<>();
    private final BitSet used = new BitSet();
    private final Map<String, Integer> positions = new HashMap<>();
    private final Predicate<String> isStep;
    private final Set<Reference> references = new LinkedHashSet<>();
    private final Set<Reference> embedded = new HashSet<>();
    private final @Nullable String script;

    /** What {@code {cpus}} stands for; null if the job has no range of them. */
    private final @Nullable String cpus;

    public CommandTemplate(JobSpec spec) {
        this(spec, spec.step() == null ? name -> false : Set.copyOf(spec.step().upstream())::contains);
    }

    /** @param isStep other names before a dot are left alone, as in a script's {@code {row.name}} */
    CommandTemplate(JobSpec spec, Predicate<String> isStep) {
        this.isStep = isStep;
        cpus = spec.options().cpuRange() == null
                ? null
                : Integer.toString((int) spec.options().cpus());
        List<String> names = new Sweep(spec).names();
        for (int i = 0; i < names.size(); i++) {
            positions.put(names.get(i), i);
        }
        if (spec.shell()) {
            arguments.add(parse(String.join(" ", spec.command()), true));
            script = toScript(CommandTemplate::unfilled);
        } else {
            script = null;
            spec.command().forEach(argument -> arguments.add(parse(argument, false)));
        }
    }

    /** Whether the command mentions the placeholder at this position of {@link Sweep#names}. */
    public boolean uses(int position) {
        return used.get(position);
    }

    public Set<Reference> references() {
        return references;
    }

    /** Whether it is only a part of some argument, where there is no room for several values. */
    boolean embeds(Reference reference) {
        return embedded.contains(reference);
    }

    /**
     * Leaves references as they stand.
     *
     * @param values from {@link Sweep#values}
     */
    public List<String> fill(List<String> values) {
        return fill(values, CommandTemplate::unfilled);
    }

    private static List<String> unfilled(Reference reference) {
        return List.of(reference.toString());
    }

    /** @param given at least one value for each of {@link #references} */
    public List<String> fill(List<String> values, Function<Reference, List<String>> given) {
        if (script != null) {
            StringBuilder assignments = new StringBuilder();
            used.stream().forEach(i -> assignments.append(variable(i) + "=" + ShellSyntax.quote(values.get(i)) + "; "));
            return List.of("/bin/sh", "-c", assignments + (references.isEmpty() ? script : toScript(given)));
        }
        List<String> command = new ArrayList<>(arguments.size());
        for (List<Piece> pieces : arguments) {
            if (standsAlone(pieces)) {
                command.addAll(given.apply(requireNonNull(pieces.get(0).reference())));
                continue;
            }
            StringBuilder argument = new StringBuilder();
            for (Piece piece : pieces) {
                argument.append(piece.text()).append(piece.value() < 0 ? "" : values.get(piece.value()));
                if (piece.reference() != null) {
                    argument.append(String.join(" ", given.apply(piece.reference())));
                }
            }
            command.add(argument.toString());
        }
        return command;
    }

    private static boolean standsAlone(List<Piece> pieces) {
        return pieces.size() == 2
                && pieces.get(0).reference() != null
                && pieces.get(0).text().isEmpty()
                && pieces.get(1).text().isEmpty();
    }

    private List<Piece> parse(String text, boolean shell) {
        List<Piece> pieces = new ArrayList<>();
        int start = 0;
        int open = -1;
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) == '{') {
                // To a shell, ${name} is its own variable even if the job has a placeholder of that name.
                open = shell && i > 0 && text.charAt(i - 1) == '$' ? -1 : i;
            } else if (text.charAt(i) == '}' && open >= 0) {
                String name = text.substring(open + 1, i);
                Integer position = positions.get(name);
                Optional<Reference> reference = position != null
                        ? Optional.empty()
                        : Reference.parse(name).filter(found -> isStep.test(found.step()));
                if (position != null) {
                    pieces.add(new Piece(text.substring(start, open), position, null));
                    used.set(position);
                    start = i + 1;
                } else if (cpus != null && name.equals(CpuRange.PLACEHOLDER)) {
                    pieces.add(new Piece(text.substring(start, open) + cpus, -1, null));
                    start = i + 1;
                } else if (reference.isPresent()) {
                    pieces.add(new Piece(text.substring(start, open), -1, reference.get()));
                    references.add(reference.get());
                    if (!shell && text.length() > name.length() + 2) {
                        embedded.add(reference.get());
                    }
                    start = i + 1;
                }
                open = -1;
            }
        }
        pieces.add(new Piece(text.substring(start), -1, null));
        return pieces;
    }

    /**
     * Values reach the script as variables. Pasting them in quoted would break, and could run them, wherever the
     * user has put quotes around the placeholder too.
     */
    private String toScript(Function<Reference, List<String>> given) {
        StringBuilder assignments = new StringBuilder();
        StringBuilder text = new StringBuilder();
        ShellSyntax syntax = new ShellSyntax();
        int next = positions.size();
        for (Piece piece : arguments.get(0)) {
            text.append(piece.text());
            syntax.read(piece.text());
            if (piece.value() >= 0) {
                text.append(syntax.expand(variable(piece.value())));
            } else if (piece.reference() != null) {
                String gap = "";
                for (String value : given.apply(piece.reference())) {
                    assignments.append(variable(next) + "=" + ShellSyntax.quote(value) + "; ");
                    text.append(gap).append(syntax.expand(variable(next++)));
                    gap = " ";
                    syntax.read("");
                }
            }
        }
        return assignments.append(text).toString();
    }

    private static String variable(int position) {
        return "dunlin_value_" + position;
    }
}
