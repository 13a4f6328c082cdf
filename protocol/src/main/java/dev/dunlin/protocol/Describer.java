package dev.dunlin.protocol;

import dev.dunlin.api.JavaCode;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Limits;
import dev.dunlin.api.TaskFile;
import dev.dunlin.api.task.TaskType;
import dev.dunlin.protocol.files.FilePlan;
import dev.dunlin.protocol.wire.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Works out the {@link Description} of one job's tasks. */
public final class Describer {
    /** The name of a line's or a function's one number. */
    public static final String VALUE = "value";

    private static final String UNNAMED_JAVA = "java";
    private static final int NAME_CHARS = 64;

    private final JobSpec spec;
    private final String kind;
    private final Sweep sweep;
    private final List<String> names;
    private final List<CommandTemplate> templates = new ArrayList<>();
    private final @Nullable FilePlan ownFiles;
    private final long commonBytes;

    public Describer(JobSpec spec) {
        this.spec = spec;
        kind = kind(spec);
        sweep = new Sweep(spec);
        names = sweep.names();
        commands(spec)
                .forEach(words ->
                        templates.add(new CommandTemplate(JobSpec.command(words).table(names, List.of()))));
        List<TaskFile> files = spec.options().staging().files();
        FilePlan plan = files.isEmpty() ? null : new FilePlan(spec);
        ownFiles = plan != null && plan.varies() ? plan : null;
        commonBytes = files.stream().mapToLong(TaskFile::size).sum();
    }

    /** What the job's tasks run. See {@link #differsByTask}. */
    public static String kind(JobSpec spec) {
        JavaCode code = spec.java();
        if (code != null) {
            return code.function() == null ? UNNAMED_JAVA : javaKind(code.function());
        }
        TaskType uploaded = spec.uploadedType();
        return uploaded != null ? uploaded.name() : shortened(CommandLine.kind(commands(spec)));
    }

    /** Whether the tasks of a job of this kind may each have another: a placeholder or their input says what they run. */
    public static boolean differsByTask(String kind) {
        return kind.equals(UNNAMED_JAVA) || kind.indexOf('{') >= 0;
    }

    private static List<List<String>> commands(JobSpec spec) {
        return spec.shell() ? CommandLine.split(String.join(" ", spec.command())) : List.of(spec.command());
    }

    private static String javaKind(byte[] code) {
        return shortened((UNNAMED_JAVA + " " + Values.nameOf(code)).strip());
    }

    /** One line of bounded length, which any database and terminal takes. */
    private static String shortened(String kind) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < kind.length() && line.length() <= Limits.KIND_CHARS; i++) {
            char next = kind.charAt(i);
            line.append(Character.isISOControl(next) ? ' ' : Character.isSurrogate(next) ? '?' : next);
        }
        return kind.contentEquals(line) && line.length() <= Limits.KIND_CHARS
                ? kind
                : line.substring(0, Math.min(line.length(), Limits.KIND_CHARS - 10)) + " ~"
                        + Integer.toHexString(kind.hashCode());
    }

    /** @param input as for {@link Sweep#values}, or what a Java task is given */
    public Description of(int task, byte[] input) {
        return of(task, input, Map.of());
    }

    /** @param instead values in place of the task's own, by the name of a placeholder or of any other parameter */
    public Description of(int task, byte[] input, Map<String, String> instead) {
        Map<String, Double> parameters = new LinkedHashMap<>();
        BiConsumer<String, Double> found = (name, value) -> {
            if (parameters.containsKey(name)
                    || (parameters.size() < Limits.LEARNT_PARAMETERS && name.length() <= NAME_CHARS)) {
                parameters.put(name, value);
            }
        };
        String own = kind;
        long bytes = commonBytes;
        if (spec.java() != null) {
            byte[] function = spec.java().function();
            if (function != null) {
                Values.numbersIn(function, found);
            }
            Values.numbersIn(input, found);
            own = function == null ? javaKind(input) : kind;
            bytes = input.length;
        } else {
            List<String> values = new ArrayList<>(sweep.values(task, input));
            for (int i = 0; i < names.size(); i++) {
                String name = names.get(i).isEmpty() ? VALUE : names.get(i);
                values.set(i, instead.getOrDefault(name, values.get(i)));
                CommandLine.offer(name, values.get(i), found);
            }
            bytes = ownFiles == null ? bytes : ownFiles.bytes(values);
            List<List<String>> commands =
                    templates.stream().map(template -> template.fill(values)).toList();
            List<String> placeholders = List.copyOf(parameters.keySet());
            CommandLine.numbers(commands, found);
            // Of equal parameters, a fit takes the first. An option follows its placeholder, but not the reverse.
            placeholders.forEach(name -> parameters.put(name, parameters.remove(name)));
            own = differsByTask(kind) ? shortened(CommandLine.kind(commands)) : kind;
        }
        instead.forEach((name, text) -> CommandLine.offer(name, text, found));
        return new Description(own, bytes, Collections.unmodifiableMap(parameters));
    }
}
