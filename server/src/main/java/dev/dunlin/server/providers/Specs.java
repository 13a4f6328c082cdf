package dev.dunlin.server.providers;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Limits;
import dev.dunlin.api.Options;
import dev.dunlin.api.ProviderSpec;
import dev.dunlin.expression.Expression;
import dev.dunlin.protocol.Attributes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** Refuses a provider's definition that cannot work, before it has failed a single start. */
final class Specs {
    /** Few enough characters for an allocation's name to suit a cloud's machine too. */
    private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9-]{0,39}");

    /** Nothing that ssh could take for an option. */
    private static final Pattern HOST = Pattern.compile("\\w[\\w.@:-]{0,252}");

    /** With these there would not be exactly one job, under the allocation's name, on the cluster that squeue asks. */
    private static final List<String> RESERVED = List.of(
            "--array",
            "--clusters",
            "--export-file",
            "--job-name",
            "--nodes",
            "--requeue",
            "--test-only",
            "--wait",
            "--wrap");

    private static final Pattern RESERVED_SHORT = Pattern.compile("-[aJMNW].*", Pattern.DOTALL);

    private static final long LONGEST_MILLIS =
            Duration.ofDays(Limits.INVITATION_DAYS).toMillis();

    private Specs() {}

    static void check(String name, ProviderSpec spec) {
        require(
                NAME.matcher(name).matches(),
                "'" + name
                        + "' is not a provider's name. Use up to 40 lower-case letters, digits and -, and start with a letter.");
        String text = spec.toString();
        Limits.checkBytes("The provider's definition", text.length(), Limits.PROVIDER_CHARS);
        require(text.indexOf('\0') < 0, "A provider's definition cannot contain NUL.");
        require(
                spec.max() >= 1 && spec.max() <= Limits.ALLOCATIONS,
                "A provider needs a cap, --max, between 1 and " + Limits.ALLOCATIONS + ".");
        require(
                LongStream.of(spec.wallTimeMillis(), spec.waitMillis(), spec.idleMillis(), spec.startTimeoutMillis())
                        .allMatch(millis -> millis >= 0 && millis <= LONGEST_MILLIS),
                "A provider's times must be between 0 and " + Limits.INVITATION_DAYS + " days.");
        require(
                spec.logs() == null || Path.of(spec.logs()).isAbsolute(),
                "The folder for logs needs an absolute path.");
        Options.checkResources(spec.cpus() == 0 ? 1 : spec.cpus(), spec.memoryBytes(), spec.resources());
        Attributes.typed(spec.attributes());
        Expression.checkAgent(spec.accept(), null);
        spec.allowUsers().forEach(Options::checkUser);
        if (spec.group() != null) {
            Options.checkGroup(spec.group());
        }
        switch (spec.kind()) {
            case SLURM -> checkSlurm(spec);
            case COMMAND -> checkCommand(spec);
        }
    }

    private static void checkSlurm(ProviderSpec spec) {
        require(
                spec.start() == null && spec.stop() == null && spec.hosts().isEmpty(),
                "Commands and hosts are not for a Slurm provider.");
        for (String option : spec.sbatchOptions()) {
            require(
                    !reserved(option),
                    "The sbatch option '" + option
                            + "' cannot be used: each agent must be one job on one node, which Dunlin names and follows.");
        }
    }

    /** sbatch takes the beginning of a long option for the whole. */
    private static boolean reserved(String option) {
        String name = option.split("=", 2)[0];
        return RESERVED_SHORT.matcher(option).matches()
                || (name.startsWith("--") && RESERVED.stream().anyMatch(whole -> whole.startsWith(name)));
    }

    private static void checkCommand(ProviderSpec spec) {
        require(spec.sbatchOptions().isEmpty(), "Options for sbatch are only for a Slurm provider.");
        require(spec.start() != null && !spec.start().isBlank(), "A command provider needs a start command.");
        require(
                spec.stop() == null || !spec.stop().isBlank(),
                "The stop command is empty. Leave it out if none is needed.");
        for (String host : spec.hosts()) {
            require(HOST.matcher(host).matches(), "'" + host + "' is not a host. Use letters, digits and _.@:-");
        }
        require(Set.copyOf(spec.hosts()).size() == spec.hosts().size(), "A host is named twice.");
        require(
                spec.hosts().isEmpty() || spec.max() <= spec.hosts().size(),
                "The cap is higher than the number of hosts, each of which gets one agent.");
        require(
                !spec.hosts().isEmpty() || !(spec.start() + spec.stop()).matches("(?s).*(?<!\\$)\\{host}.*"),
                "{host} needs a list of hosts.");
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw badInput(otherwise);
        }
    }
}
