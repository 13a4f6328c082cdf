package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What each task of a job needs, and how it is run. Start from {@link #builder()}.
 *
 * @param name shown in lists; by default made from the command
 * @param memoryBytes 0 if the task sets none aside
 * @param resources counted resources by name, such as {@code gpu}
 * @param priority higher runs first
 * @param timeLimitMillis for each attempt, from its start; 0 for none
 * @param graceMillis between asking an attempt to stop and killing it
 * @param ttlMillis after which tasks that have not started expire; 0 for never
 * @param maxOutputBytes kept of each attempt's standard output, and as much of its standard error
 * @param directory where tasks run; by default the home directory of the agent's user
 */
public record Options(
        @Nullable String name,
        double cpus,
        long memoryBytes,
        Map<String, Long> resources,
        int priority,
        int retries,
        long timeLimitMillis,
        long graceMillis,
        long ttlMillis,
        long maxOutputBytes,
        @Nullable String directory,
        Map<String, String> env) {

    private static final Pattern RESOURCE_NAME = Pattern.compile("[a-z][a-z0-9_./-]{0,63}");
    private static final long MAX_MILLIS = Duration.ofDays(3650).toMillis();

    public static final Options DEFAULTS = builder().build();

    public Options {
        if (name != null && (name.isBlank() || name.length() > Limits.NAME_CHARS)) {
            throw badInput("A job's name must have 1 to " + Limits.NAME_CHARS + " characters.");
        }
        checkResources(cpus, memoryBytes, resources);
        if (retries < 0 || retries > Limits.RETRIES) {
            throw badInput("Retries must be between 0 and " + Limits.RETRIES + ", not " + retries + ".");
        }
        checkMillis("time limit", timeLimitMillis);
        checkMillis("grace", graceMillis);
        checkMillis("time to live", ttlMillis);
        if (maxOutputBytes < 0) {
            throw badInput("The limit on output cannot be negative.");
        }
        if (directory != null) {
            JobSpec.checkText("The directory", directory);
        }
        env.forEach(Options::checkVariable);
        resources = Collections.unmodifiableMap(new TreeMap<>(resources));
        env = Collections.unmodifiableMap(new TreeMap<>(env));
    }

    /** The rules for amounts, be they what a task needs or what an agent offers. */
    public static void checkResources(double cpus, long memoryBytes, Map<String, Long> resources) {
        if (!(cpus >= 0.001 && cpus <= 1_000_000)) {
            throw badInput("CPUs must be between 0.001 and 1000000, not " + cpus + ".");
        }
        if (memoryBytes < 0) {
            throw badInput("Memory cannot be negative.");
        }
        resources.forEach((resource, amount) -> {
            if (!RESOURCE_NAME.matcher(resource).matches()) {
                throw badInput("'" + resource + "' is not a resource name. Use lower-case letters, digits and _./-");
            }
            if (Set.of("cpu", "cpus", "memory").contains(resource)) {
                throw badInput("'" + resource + "' is not a named resource. Use --cpus or --memory.");
            }
            if (amount < 0) {
                throw badInput("The amount of " + resource + " cannot be negative.");
            }
        });
    }

    private static void checkMillis(String what, long millis) {
        if (millis < 0 || millis > MAX_MILLIS) {
            throw badInput("The " + what + " must be between 0 and ten years.");
        }
    }

    private static void checkVariable(String variable, String value) {
        if (variable.isEmpty() || variable.contains("=")) {
            throw badInput("'" + variable + "' is not the name of an environment variable.");
        }
        JobSpec.checkText("The variable " + variable, variable + value);
    }

    public static Builder builder() {
        return new Builder();
    }

    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.name = name;
        builder.cpus = cpus;
        builder.memoryBytes = memoryBytes;
        builder.resources.putAll(resources);
        builder.priority = priority;
        builder.retries = retries;
        builder.timeLimitMillis = timeLimitMillis;
        builder.graceMillis = graceMillis;
        builder.ttlMillis = ttlMillis;
        builder.maxOutputBytes = maxOutputBytes;
        builder.directory = directory;
        builder.env.putAll(env);
        return builder;
    }

    /** JSON is read through the builder, so that what it leaves out gets its default. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Options from(Builder builder) {
        return builder.build();
    }

    @JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
    @SuppressWarnings("FieldCanBeFinal") // set from JSON
    public static final class Builder {
        private @Nullable String name;
        private double cpus = 1;
        private long memoryBytes;
        private Map<String, Long> resources = new TreeMap<>();
        private int priority;
        private int retries;
        private long timeLimitMillis;
        private long graceMillis = 5000;
        private long ttlMillis;
        private long maxOutputBytes = Limits.DEFAULT_OUTPUT_BYTES;
        private @Nullable String directory;
        private Map<String, String> env = new TreeMap<>();

        private Builder() {}

        public Builder name(String name) {
            this.name = name;
            return this;
        }

        public Builder cpus(double cpus) {
            this.cpus = cpus;
            return this;
        }

        public Builder memoryBytes(long memoryBytes) {
            this.memoryBytes = memoryBytes;
            return this;
        }

        public Builder resource(String name, long amount) {
            resources.put(name, amount);
            return this;
        }

        public Builder priority(int priority) {
            this.priority = priority;
            return this;
        }

        public Builder retries(int retries) {
            this.retries = retries;
            return this;
        }

        public Builder timeLimit(Duration timeLimit) {
            timeLimitMillis = timeLimit.toMillis();
            return this;
        }

        public Builder grace(Duration grace) {
            graceMillis = grace.toMillis();
            return this;
        }

        public Builder ttl(Duration ttl) {
            ttlMillis = ttl.toMillis();
            return this;
        }

        public Builder maxOutputBytes(long maxOutputBytes) {
            this.maxOutputBytes = maxOutputBytes;
            return this;
        }

        public Builder directory(String directory) {
            this.directory = directory;
            return this;
        }

        public Builder env(String name, String value) {
            env.put(name, value);
            return this;
        }

        public Options build() {
            return new Options(
                    name,
                    cpus,
                    memoryBytes,
                    resources,
                    priority,
                    retries,
                    timeLimitMillis,
                    graceMillis,
                    ttlMillis,
                    maxOutputBytes,
                    directory,
                    env);
        }
    }
}
