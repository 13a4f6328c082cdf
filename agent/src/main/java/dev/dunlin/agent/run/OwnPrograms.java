package dev.dunlin.agent.run;

import static java.util.Objects.requireNonNull;

import dev.dunlin.agent.process.LaunchException;
import dev.dunlin.api.JobSpec;
import dev.dunlin.protocol.types.BuiltInType;
import dev.dunlin.protocol.wire.IoErrors;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;

/** The Java and the Ant that come with the agent, for the built-in types of those names. */
final class OwnPrograms {
    private OwnPrograms() {}

    static boolean runs(JobSpec job) {
        return job.type() != null && (is(BuiltInType.ANT, job) || is(BuiltInType.JAVA, job));
    }

    private static boolean is(BuiltInType type, JobSpec job) {
        return type.type().answersTo(requireNonNull(job.type()).name());
    }

    /** Any other job's command stays as it is. */
    static List<String> complete(RunningJob job, List<String> command, Path directory) throws LaunchException {
        if (!runs(job.definition())) {
            return command;
        }
        List<String> full = Worker.java(job.account());
        List<String> arguments = command.subList(1, command.size());
        if (is(BuiltInType.ANT, job.definition())) {
            // Ant's launcher, which reads -lib, would add all of Dunlin's jars too.
            boolean lib = arguments.getFirst().equals("-lib");
            Collections.addAll(
                    full,
                    "-cp",
                    antClassPath(job) + (lib ? File.pathSeparator + arguments.get(1) : ""),
                    org.apache.tools.ant.Main.class.getName());
            arguments = arguments.stream()
                    .skip(lib ? 2 : 0)
                    .map(word -> withAbsoluteBase(word, directory))
                    .toList();
        }
        full.addAll(arguments);
        return full;
    }

    /** Ant would leave ${basedir} relative, and then resolve ${basedir}/x against the base directory a second time. */
    private static String withAbsoluteBase(String word, Path directory) {
        if (!word.startsWith(BuiltInType.ANT_BASE)) {
            return word;
        }
        File base = new File(word.substring(BuiltInType.ANT_BASE.length()));
        return base.isAbsolute() ? word : BuiltInType.ANT_BASE + new File(directory.toFile(), base.getPath());
    }

    private static String antClassPath(RunningJob job) throws LaunchException {
        try {
            return Worker.classPathOf(
                    job.account(), org.apache.tools.ant.Main.class, org.apache.tools.ant.launch.AntMain.class);
        } catch (IOException e) {
            throw new LaunchException("Ant cannot be copied for its account: " + IoErrors.describe(e));
        }
    }
}
