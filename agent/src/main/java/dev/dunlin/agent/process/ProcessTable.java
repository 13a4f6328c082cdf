package dev.dunlin.agent.process;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The machine's processes at one moment, as {@code /proc} lists them. */
final class ProcessTable {
    /** @param startTicks with the pid, this names a process for good */
    record Entry(int pid, int parent, int group, int session, long startTicks, boolean zombie) {}

    private final long takenAtNanos = System.nanoTime();
    private final Map<Integer, List<Entry>> children = new HashMap<>();
    private final long costNanos;

    ProcessTable() {
        for (String name : requireNonNullElse(new File("/proc").list(), new String[0])) {
            if (Character.isDigit(name.charAt(0))) {
                entry(Integer.parseInt(name))
                        .ifPresent(entry -> children.computeIfAbsent(entry.parent(), _ -> new ArrayList<>())
                                .add(entry));
            }
        }
        costNanos = System.nanoTime() - takenAtNanos;
    }

    private static String[] stat(int pid) {
        String stat = read(pid + "/stat");
        // The program's name comes second, in brackets, and may itself hold spaces and brackets.
        return stat.substring(stat.lastIndexOf(')') + 1).split(" ", 22);
    }

    /** Its own and its reaped children's, in user and in system mode. */
    static long cpuTicks(int pid) {
        return Stream.of(stat(pid)).skip(12).limit(4).mapToLong(Long::parseLong).sum();
    }

    static Optional<Entry> entry(int pid) {
        String[] fields = stat(pid);
        if (fields.length < 22) {
            return Optional.empty();
        }
        // A process whose first thread has ended shows as a zombie while its other threads run on.
        boolean zombie = fields[1].equals("Z") && fields[18].equals("1");
        return Optional.of(new Entry(
                pid,
                Integer.parseInt(fields[2]),
                Integer.parseInt(fields[3]),
                Integer.parseInt(fields[4]),
                Long.parseLong(fields[20]),
                zombie));
    }

    List<Entry> all() {
        return children.values().stream().flatMap(List::stream).toList();
    }

    long takenAtNanos() {
        return takenAtNanos;
    }

    long costNanos() {
        return costNanos;
    }

    List<Entry> children(int pid) {
        return children.getOrDefault(pid, List.of());
    }

    List<Entry> descendants(int pid) {
        List<Entry> found = new ArrayList<>(children(pid));
        for (int i = 0; i < found.size(); i++) {
            found.addAll(children(found.get(i).pid()));
        }
        return found;
    }

    /** Those that the first threads have started. It takes no look at all processes, so it is cheap enough to be current. */
    static List<Integer> currentDescendants(int pid) {
        List<Integer> found = new ArrayList<>(List.of(pid));
        for (int i = 0; i < found.size(); i++) {
            Stream.of(read(found.get(i) + "/task/" + found.get(i) + "/children").split(" "))
                    .filter(child -> !child.isEmpty())
                    .forEach(child -> found.add(Integer.valueOf(child)));
        }
        return found.subList(1, found.size());
    }

    /** Suspends the processes, and looks again until none has forked meanwhile. Returns all that it found. */
    static Collection<Entry> freeze(Supplier<List<Entry>> processes) {
        Map<Integer, Entry> frozen = new LinkedHashMap<>();
        for (boolean more = true; more; ) {
            more = false;
            for (Entry process : processes.get()) {
                if (frozen.put(process.pid(), process) == null) {
                    more |= Libc.Call.KILL.with(process.pid(), Libc.SIGSTOP) == 0;
                }
            }
        }
        return frozen.values();
    }

    /** 0 if the process is gone. */
    static long peakResidentBytes(int pid) {
        return bytes(read(pid + "/status"), "VmHWM");
    }

    /** Its resident memory without the pages of files, which the kernel can drop. */
    static long heldBytes(int pid) {
        String status = read(pid + "/status");
        return bytes(status, "RssAnon") + bytes(status, "RssShmem");
    }

    /** Likewise, with each shared page divided among its users. The kernel walks all pages for this. */
    static long shareOfHeldBytes(int pid) {
        String sums = read(pid + "/smaps_rollup");
        return sums.contains("\nPss_Anon:") ? bytes(sums, "Pss_Anon") + bytes(sums, "Pss_Shmem") : heldBytes(pid);
    }

    private static long bytes(String text, String key) {
        int start = text.indexOf("\n" + key + ":");
        return start < 0
                ? 0
                : Long.parseLong(text.substring(start + key.length() + 2, text.indexOf(" kB", start))
                                .strip())
                        << 10;
    }

    static List<String> arguments(int pid) {
        return List.of(read(pid + "/cmdline").split("\0", -1));
    }

    /** The variables that the process started with. */
    static List<String> environment(int pid) {
        return List.of(read(pid + "/environ").split("\0", -1));
    }

    private static String read(String file) {
        try (InputStream content = new FileInputStream("/proc/" + file)) {
            return new String(content.readNBytes(1 << 20), StandardCharsets.ISO_8859_1);
        } catch (IOException gone) {
            return "";
        }
    }
}
