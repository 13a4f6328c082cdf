package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;

import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How to get more machines, and what their agents are like. {@link Builder} says what each field means. One that is 0 or
 * null has its default.
 */
public record ProviderSpec(
        Kind kind,
        int max,
        int cpus,
        long memoryBytes,
        Map<String, Long> resources,
        List<String> attributes,
        List<String> fileSystems,
        @Nullable String accept,
        @Nullable String group,
        List<String> allowUsers,
        long wallTimeMillis,
        long waitMillis,
        long idleMillis,
        long startTimeoutMillis,
        @Nullable String launcher,
        @Nullable String setup,
        @Nullable String logs,
        List<String> sbatchOptions,
        @Nullable String start,
        @Nullable String stop,
        List<String> hosts) {

    public enum Kind {
        SLURM,
        COMMAND;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public ProviderSpec {
        if (kind == null) {
            throw badInput("A provider needs a kind: slurm or command.");
        }
        resources = resources == null ? Map.of() : Map.copyOf(resources);
        attributes = copy(attributes);
        fileSystems = copy(fileSystems);
        allowUsers = copy(allowUsers);
        sbatchOptions = copy(sbatchOptions);
        hosts = copy(hosts);
        max = max == 0 ? hosts.size() : max;
        waitMillis = waitMillis == 0 ? 5000 : waitMillis;
        idleMillis = idleMillis == 0 ? 120_000 : idleMillis;
        startTimeoutMillis = startTimeoutMillis == 0 ? 600_000 : startTimeoutMillis;
    }

    private static List<String> copy(@Nullable List<String> list) {
        return list == null ? List.of() : List.copyOf(list);
    }

    /** How long an agent works of a wall time. It needs the rest to hand its tasks back. */
    public static long workMillis(long wallTimeMillis) {
        return wallTimeMillis - Math.min(60_000, wallTimeMillis / 10);
    }

    /** Each agent is a Slurm job on one node, submitted with these options besides those that Dunlin sets. */
    public static Builder slurm(String... sbatchOptions) {
        return new Builder(Kind.SLURM, List.of(sbatchOptions), null);
    }

    /** @param start a shell command. It gets the script that runs the agent on its standard input. */
    public static Builder command(String start) {
        return new Builder(Kind.COMMAND, List.of(), start);
    }

    public static final class Builder {
        private final Kind kind;
        private final List<String> sbatchOptions;
        private final @Nullable String start;
        private final Map<String, Long> resources = new TreeMap<>();
        private final List<String> attributes = new ArrayList<>();
        private final List<String> fileSystems = new ArrayList<>();
        private final List<String> allowUsers = new ArrayList<>();
        private List<String> hosts = List.of();
        private int max;
        private int cpus;
        private long memoryBytes;
        private long wallTimeMillis;
        private long waitMillis;
        private long idleMillis;
        private long startTimeoutMillis;
        private @Nullable String accept;
        private @Nullable String group;
        private @Nullable String launcher;
        private @Nullable String setup;
        private @Nullable String logs;
        private @Nullable String stop;

        private Builder(Kind kind, List<String> sbatchOptions, @Nullable String start) {
            this.kind = kind;
            this.sbatchOptions = sbatchOptions;
            this.start = start;
        }

        /** The most allocations at once, in whatever state. It is required, unless there are hosts. */
        public Builder max(int allocations) {
            max = allocations;
            return this;
        }

        /** Of each agent; by default what its machine or its Slurm job has. */
        public Builder cpus(int each) {
            cpus = each;
            return this;
        }

        /** As {@link #cpus}. */
        public Builder memoryBytes(long each) {
            memoryBytes = each;
            return this;
        }

        public Builder resource(String name, long amount) {
            resources.put(name, amount);
            return this;
        }

        /** As for {@code dunlin agent --attr}, such as {@code site=lab}. */
        public Builder attribute(String pair) {
            attributes.add(pair);
            return this;
        }

        /** A shared file system that the machines see. */
        public Builder fileSystem(String name) {
            fileSystems.add(name);
            return this;
        }

        /** Machines are started only for tasks for which this holds, and take no others. */
        public Builder accept(@Nullable String condition) {
            accept = condition;
            return this;
        }

        public Builder group(@Nullable String name) {
            group = name;
            return this;
        }

        /** Machines are started for the tasks of the server's owner, and of the users named here. */
        public Builder allowUser(String user) {
            allowUsers.add(user);
            return this;
        }

        /** How long each allocation may last; by default there is no end, or that which Slurm sets. */
        public Builder wallTime(Duration time) {
            wallTimeMillis = time.toMillis();
            return this;
        }

        /** How long work must have waited before a machine is started for it; by default 5 s. */
        public Builder waitFor(Duration time) {
            waitMillis = given(time);
            return this;
        }

        /** How long a machine is kept without work; by default 2 min. */
        public Builder idle(Duration time) {
            idleMillis = given(time);
            return this;
        }

        /** How long an agent may take to join, its time in Slurm's queue aside; by default 10 min. */
        public Builder startTimeout(Duration time) {
            startTimeoutMillis = given(time);
            return this;
        }

        private static long given(Duration time) {
            return time.toMillis() == 0 ? 1 : time.toMillis();
        }

        /** The path of {@code dunlin} on the machines; by default the same as on the server's. */
        public Builder launcher(@Nullable String path) {
            launcher = path;
            return this;
        }

        /** Shell commands that run on each machine before its agent. */
        public Builder setup(@Nullable String commands) {
            setup = commands;
            return this;
        }

        /** The folder for each allocation's output; by default {@code providers} in the server's home. */
        public Builder logs(@Nullable String folder) {
            logs = folder;
            return this;
        }

        /** A shell command that gives a machine back. It must succeed if there is no such machine. */
        public Builder stop(@Nullable String command) {
            stop = command;
            return this;
        }

        /** Each allocation gets one that no other has, as {@code {host}}. */
        public Builder hosts(List<String> names) {
            hosts = names;
            return this;
        }

        public ProviderSpec build() {
            return new ProviderSpec(
                    kind,
                    max,
                    cpus,
                    memoryBytes,
                    resources,
                    attributes,
                    fileSystems,
                    accept,
                    group,
                    allowUsers,
                    wallTimeMillis,
                    waitMillis,
                    idleMillis,
                    startTimeoutMillis,
                    launcher,
                    setup,
                    logs,
                    sbatchOptions,
                    start,
                    stop,
                    hosts);
        }
    }
}
