package dev.dunlin.protocol;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Guesses from a command's words what it runs, and with which numbers. A wrong guess only makes predictions vaguer. */
final class CommandLine {
    private static final int SCRIPT_CHARS = 4096;
    private static final int COMMANDS = 16;
    private static final int NESTING = 4;

    private static final Set<String> SHELLS = words("sh bash dash zsh ksh");
    private static final Set<String> INTERPRETERS = words(
            "python pypy perl ruby node deno php lua julia Rscript octave tclsh groovy scala java dotnet mono pwsh");

    /** What follows them is another command. */
    private static final Set<String> WRAPPERS = words(
            "env nice ionice time timeout nohup exec stdbuf taskset numactl sudo xvfb-run mpirun mpiexec srun npx if then else do while until ! {");

    private static final Set<String> WITH_SUBCOMMANDS = words(
            "git make ninja ant mvn mvnw gradle gradlew bazel cargo go npm yarn pnpm pip uv poetry conda docker podman apptainer singularity openssl samtools bcftools bwa gmx");

    /** Subcommands that say little without the next word. */
    private static final Set<String> RUNNERS = words("run exec");

    private static final Set<String> INSTANT = words("cd export set umask ulimit trap for done fi esac }");
    private static final Set<String> OPTIONS_WITH_VALUE = words(
            "-cp -classpath --class-path --module-path -W -X -I -C -H --host --hostfile -hostfile --bind-to --map-by");

    private CommandLine() {}

    private static Set<String> words(String text) {
        return Set.of(text.split(" ", -1));
    }

    /** The simple commands of a script, without quotes and redirections. */
    static List<List<String>> split(String script) {
        List<List<String>> commands = new ArrayList<>();
        List<String> command = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        String text = script.substring(0, Math.min(script.length(), SCRIPT_CHARS));
        char quote = 0;
        boolean redirected = false;
        for (int i = 0; i <= text.length() && commands.size() < COMMANDS; i++) {
            char next = i < text.length() ? text.charAt(i) : '\n';
            if (next == '\\' && quote != '\'' && i + 1 < text.length()) {
                word.append(text.charAt(++i) == '\n' ? "" : text.charAt(i));
            } else if (quote != 0 && next == quote) {
                quote = 0;
            } else if (quote != 0 && i < text.length()) {
                word.append(next);
            } else if (next == '"' || next == '\'') {
                quote = next;
            } else if (next == '#' && word.isEmpty()) {
                i = (text + "\n").indexOf('\n', i) - 1;
            } else if (" \t\r\n;|&()`<>".indexOf(next) < 0) {
                word.append(next);
            } else {
                boolean arrow = next == '<' || next == '>';
                boolean descriptor = arrow && word.length() == 1 && Character.isDigit(word.charAt(0));
                if (!word.isEmpty() && !redirected && !descriptor) {
                    command.add(word.toString());
                }
                redirected = arrow || (redirected && word.isEmpty());
                word.setLength(0);
                if (!redirected && " \t\r".indexOf(next) < 0 && !command.isEmpty()) {
                    commands.add(command);
                    command = new ArrayList<>();
                }
            }
        }
        return commands;
    }

    /** The programs, each with its script or subcommand. Their other arguments make no difference. */
    static String kind(List<List<String>> commands) {
        Set<String> kinds = new LinkedHashSet<>();
        for (List<String> command : opened(commands, 0)) {
            String kind = kindOfOne(command, 0);
            if (!kind.isEmpty()) {
                kinds.add(kind);
            }
        }
        return kinds.isEmpty() ? "sh" : String.join("; ", kinds);
    }

    /** With the script of each {@code sh -c} in its place. */
    private static List<List<String>> opened(List<List<String>> commands, int depth) {
        List<List<String>> all = new ArrayList<>();
        for (List<String> command : commands) {
            if (depth < NESTING
                    && command.size() > 2
                    && SHELLS.contains(baseName(command.get(0)))
                    && command.get(1).startsWith("-")
                    && command.get(1).endsWith("c")) {
                all.addAll(opened(split(command.get(2)), depth + 1));
            } else {
                all.add(command);
            }
        }
        return all;
    }

    private static String kindOfOne(List<String> words, int depth) {
        int at = operand(words, 0);
        if (at == words.size() || INSTANT.contains(words.get(at))) {
            return "";
        }
        String program = baseName(words.get(at));
        List<String> rest = words.subList(at + 1, words.size());
        if (WRAPPERS.contains(program) && depth < NESTING) {
            String inner = kindOfOne(rest, depth + 1);
            return inner.isEmpty() ? program : inner;
        }
        String more = SHELLS.contains(program) || INTERPRETERS.contains(withoutVersion(program))
                ? script(rest)
                : WITH_SUBCOMMANDS.contains(program) ? subcommand(rest, depth) : "";
        return more.isEmpty() ? program : program + " " + more;
    }

    /** The first word from there on that is no option, setting or number. */
    private static int operand(List<String> words, int from) {
        int at = from;
        while (at < words.size()) {
            String word = words.get(at);
            if (!word.startsWith("-") && word.indexOf('=') < 0 && number(word) == null && !isDuration(word)) {
                break;
            }
            at += OPTIONS_WITH_VALUE.contains(word) ? 2 : 1;
        }
        return Math.min(at, words.size());
    }

    private static boolean isDuration(String word) {
        return (word.endsWith("m") || word.endsWith("h")) && number(word.substring(0, word.length() - 1)) != null;
    }

    private static String script(List<String> arguments) {
        int at = operand(arguments, 0);
        int inline = Math.max(
                arguments.subList(0, at).indexOf("-c"), arguments.subList(0, at).indexOf("-e"));
        if (inline >= 0 && inline + 1 < arguments.size()) {
            return arguments.get(inline) + " " + arguments.get(inline + 1);
        }
        return at == arguments.size() ? "" : baseName(arguments.get(at));
    }

    private static String subcommand(List<String> arguments, int depth) {
        for (int at = operand(arguments, 0); at < arguments.size(); at = operand(arguments, at + 1)) {
            String word = arguments.get(at);
            if (RUNNERS.contains(word) && depth < NESTING) {
                return (word + " " + kindOfOne(arguments.subList(at + 1, arguments.size()), depth + 1)).strip();
            } else if (word.indexOf('.') < 0 && word.indexOf('/') < 0) {
                return word;
            }
        }
        return "";
    }

    private static String baseName(String path) {
        return path.substring(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
    }

    private static String withoutVersion(String program) {
        int end = program.endsWith(".exe") ? program.length() - 4 : program.length();
        while (end > 0 && (Character.isDigit(program.charAt(end - 1)) || program.charAt(end - 1) == '.')) {
            end--;
        }
        return program.substring(0, end);
    }

    /** Each under its option's name, or else as {@code arg1}, {@code arg2} and so on. */
    static void numbers(List<List<String>> commands, BiConsumer<String, Double> found) {
        int bare = 0;
        for (List<String> command : opened(commands, 0)) {
            String option = "";
            for (String word : command) {
                Double whole = number(word);
                int equals = word.indexOf('=');
                if (whole != null) {
                    found.accept(option.isEmpty() ? "arg" + ++bare : option, whole);
                } else if (equals > 0) {
                    offer(undashed(word.substring(0, equals)), word.substring(equals + 1), found);
                } else if (word.length() > 2 && word.charAt(0) == '-') {
                    offer(word.substring(1, 2), word.substring(2), found);
                }
                option = whole == null && equals < 0 && isBareOption(word) ? undashed(word) : "";
            }
        }
    }

    private static boolean isBareOption(String word) {
        return word.startsWith("--")
                || (word.startsWith("-") && (word.length() < 3 || number(word.substring(2)) == null));
    }

    private static String undashed(String option) {
        return option.substring(option.startsWith("--") ? 2 : option.startsWith("-") ? 1 : 0);
    }

    static void offer(String name, String text, BiConsumer<String, Double> found) {
        Double value = number(text);
        if (value != null) {
            found.accept(name, value);
        }
    }

    /** Also one such as {@code 1e6}, {@code 30s} or {@code 4G}. Null for other text. */
    static @Nullable Double number(String text) {
        int end = 0;
        while (end < text.length() && "0123456789.-+eE".indexOf(text.charAt(end)) >= 0) {
            end++;
        }
        double unit = switch (text.substring(end)) {
            case "", "s" -> 1;
            case "k" -> 1000;
            case "K" -> 0x1p10;
            case "M" -> 0x1p20;
            case "G" -> 0x1p30;
            case "T" -> 0x1p40;
            default -> 0;
        };
        if (unit == 0 || end == 0 || end > 32 || !Character.isDigit(text.charAt(end - 1))) {
            return null;
        }
        try {
            double value = Double.parseDouble(text.substring(0, end)) * unit;
            return Double.isFinite(value) ? value : null;
        } catch (NumberFormatException dateOrVersion) {
            return null;
        }
    }
}
