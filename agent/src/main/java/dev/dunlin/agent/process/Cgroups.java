package dev.dunlin.agent.process;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes a memory cgroup for each task that has a limit, beneath the agent's own. Their names begin with the agent's id,
 * which begins with its pid, so that its guardian or a later agent can remove them after a crash.
 */
final class Cgroups implements AutoCloseable {
    private static final String PREFIX = "dunlin-";
    private static final String AGENT = "agent";
    private static final String PROCESSES = "cgroup.procs";
    private static final String DELEGATED = "cgroup.subtree_control";
    private static final Pattern NAME = Pattern.compile(PREFIX + "(\\d{1,9})-[0-9a-f]+-\\d+");
    private static final int REMOVAL_TRIES = 250;

    private final Path parent;
    private final boolean unified;
    private final String agentId;
    private final AtomicLong serial = new AtomicLong();
    private final Set<Path> busy = ConcurrentHashMap.newKeySet();

    Cgroups(Path parent, String agentId) {
        this.parent = parent;
        this.agentId = agentId;
        unified = Files.exists(parent.resolve(DELEGATED));
    }

    /** This process's memory cgroup, from the lines of its files {@code cgroup} and {@code mountinfo}. */
    static Optional<Path> locate(List<String> memberships, List<String> mounts) {
        Optional<String> first = membership(
                memberships, controllers -> List.of(controllers.split(",", -1)).contains("memory"));
        Optional<String> own = first.or(() -> membership(memberships, String::isEmpty));
        String kind = first.isPresent() ? ".* - cgroup \\S+ (\\S+,)?memory(,\\S+)?" : ".* - cgroup2 .*";
        return own.map(Path::of)
                .flatMap(path -> mounts.stream()
                        .filter(mount -> mount.matches(kind))
                        .map(mount -> mount.split(" ", -1))
                        // A container may be shown only a part of the tree. Outside that, the path begins with "..".
                        .filter(fields -> path.startsWith(fields[3]) && path.equals(path.normalize()))
                        .map(fields ->
                                Path.of(fields[4]).resolve(Path.of(fields[3]).relativize(path)))
                        .findFirst());
    }

    private static Optional<String> membership(List<String> lines, Predicate<String> controllers) {
        return lines.stream()
                .map(line -> line.split(":", 3))
                .filter(fields -> fields.length == 3 && controllers.test(fields[1]))
                .map(fields -> fields[2])
                .findFirst();
    }

    static Optional<Path> own() {
        return locate(lines(Path.of("/proc/self/cgroup")), lines(Path.of("/proc/self/mountinfo")));
    }

    /** Returns whether the agent may make cgroups here. */
    boolean prepare() {
        for (Path group : groups(parent, PREFIX)) {
            Matcher name = NAME.matcher(group.getFileName().toString());
            if (name.matches()
                    && ProcessTable.entry(Integer.parseInt(name.group(1))).isEmpty()) {
                remove(group);
            }
        }
        try {
            if (unified && !listsMemory(DELEGATED) && !stepAside()) {
                return false;
            }
            create(1 << 30).close();
            return true;
        } catch (IOException notAllowed) {
            close();
            return false;
        }
    }

    private boolean listsMemory(String file) {
        return lines(parent.resolve(file)).stream().anyMatch(line -> line.matches(".*\\bmemory\\b.*"));
    }

    /** In version 2, a cgroup with members cannot limit its children. An agent that has one to itself can move down. */
    private boolean stepAside() throws IOException {
        Set<Integer> members = members(parent);
        ProcessTable table = new ProcessTable();
        Set<Integer> own = new HashSet<>(Set.of(Descendants.SELF));
        table.descendants(Descendants.SELF).forEach(process -> own.add(process.pid()));
        if (!listsMemory("cgroup.controllers")
                || table.all().stream()
                        .anyMatch(process -> members.contains(process.pid()) && !own.contains(process.pid()))) {
            return false;
        }
        Path leaf = Files.createDirectory(parent.resolve(prefix(agentId) + AGENT));
        moveAll(parent, leaf);
        write(parent.resolve(DELEGATED), "+memory");
        return true;
    }

    private static void moveAll(Path from, Path to) {
        // Again and again, since they may fork meanwhile.
        for (int round = 0; round < 10; round++) {
            members(from).forEach(pid -> tryWrite(to.resolve(PROCESSES), pid.toString()));
        }
    }

    Group create(long limitBytes) throws IOException {
        busy.removeIf(Cgroups::remove);
        Path folder = Files.createDirectory(parent.resolve(prefix(agentId) + serial.incrementAndGet()));
        try {
            return new Group(folder, limitBytes).limited();
        } catch (IOException e) {
            remove(folder);
            throw e;
        }
    }

    private static String prefix(String agentId) {
        return PREFIX + agentId + "-";
    }

    static Set<Integer> taskMembers(Path parent, String agentId) {
        return groups(parent, prefix(agentId)).stream()
                .filter(group -> !group.toString().endsWith(AGENT))
                .flatMap(group -> members(group).stream())
                .collect(Collectors.toSet());
    }

    /** Waits a little for processes that were just killed to leave. */
    static void removeAll(Path parent, String agentId) {
        Path leaf = parent.resolve(prefix(agentId) + AGENT);
        List<Path> left = new ArrayList<>(groups(parent, prefix(agentId)));
        boolean steppedAside = left.remove(leaf);
        left.removeIf(Cgroups::remove);
        for (int tries = 0; !left.isEmpty() && tries < REMOVAL_TRIES; tries++) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
            left.removeIf(Cgroups::remove);
        }
        if (steppedAside) {
            tryWrite(parent.resolve(DELEGATED), "-memory");
            moveAll(leaf, parent);
            remove(leaf);
        }
    }

    /** A task may have made cgroups of its own inside. The kernel refuses while any has a member. */
    private static boolean remove(Path group) {
        groups(group, "").forEach(Cgroups::remove);
        return group.toFile().delete() || !Files.exists(group);
    }

    private static List<Path> groups(Path parent, String prefix) {
        File[] found = parent.toFile().listFiles(file -> file.getName().startsWith(prefix) && file.isDirectory());
        return found == null ? List.of() : Stream.of(found).map(File::toPath).toList();
    }

    private static Set<Integer> members(Path group) {
        return lines(group.resolve(PROCESSES)).stream()
                .map(Integer::valueOf)
                .filter(pid -> pid > 0)
                .collect(Collectors.toSet());
    }

    private static List<String> lines(Path file) {
        try {
            return Files.readAllLines(file, StandardCharsets.ISO_8859_1);
        } catch (IOException absent) {
            return List.of();
        }
    }

    private static void write(Path file, String value) throws IOException {
        Files.writeString(file, value, StandardOpenOption.WRITE);
    }

    private static void tryWrite(Path file, String value) {
        try {
            write(file, value);
        } catch (IOException e) {
            // This kernel lacks the setting, or the process has ended.
        }
    }

    @Override
    public void close() {
        removeAll(parent, agentId);
    }

    /** One task's cgroup. The kernel kills a process in it when they need more than the limit together. */
    final class Group implements MemoryLimit {
        private final Path folder;
        private final long limitBytes;

        Group(Path folder, long limitBytes) {
            this.folder = folder;
            this.limitBytes = limitBytes;
        }

        /** Swap is ruled out, or a task over its limit would crawl on instead of failing. */
        Group limited() throws IOException {
            String limit = Long.toString(limitBytes);
            if (unified) {
                write(folder.resolve("memory.max"), limit);
                tryWrite(folder.resolve("memory.swap.max"), "0");
                tryWrite(folder.resolve("memory.oom.group"), "1");
            } else {
                write(folder.resolve("memory.limit_in_bytes"), limit);
                tryWrite(folder.resolve("memory.memsw.limit_in_bytes"), limit);
                tryWrite(folder.resolve("memory.swappiness"), "0");
                tryWrite(folder.resolve("memory.oom_control"), "0");
            }
            return this;
        }

        /** A process with one thread joins by writing 0 to this. */
        Path door() {
            return folder.resolve(unified ? PROCESSES : "tasks"); // which spares version 1 a lock on all forks
        }

        @Override
        public long exceededAtBytes(Descendants.Family family) {
            return exceededAtBytes();
        }

        /** A kill for want of memory in the whole machine is counted too, and is not the task's fault. */
        long exceededAtBytes() {
            if (number(unified ? "memory.events" : "memory.oom_control", "oom_kill ") == 0) {
                return 0;
            }
            long peakBytes = number(unified ? "memory.peak" : "memory.max_usage_in_bytes", "");
            boolean ownLimit = unified ? number("memory.events", "oom ") > 0 : peakBytes + (4 << 20) >= limitBytes;
            return ownLimit ? Math.max(peakBytes, limitBytes) : 0;
        }

        private long number(String file, String key) {
            return lines(folder.resolve(file)).stream()
                    .filter(line -> line.startsWith(key))
                    .mapToLong(line -> Long.parseLong(line.substring(key.length())))
                    .findFirst()
                    .orElse(0);
        }

        @Override
        public boolean occupied() {
            return !members(folder).isEmpty();
        }

        @Override
        public void close() {
            if (!remove(folder)) {
                busy.add(folder);
            }
        }
    }
}
