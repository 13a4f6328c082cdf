package dev.dunlin.agent.facts;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** How much of the machine is in use, by whatever program. */
public final class Usage {
    private static final Path CPU_TIMES = Path.of("/proc/stat");
    private static final Path MEMORY = Path.of("/proc/meminfo");
    private static final boolean LINUX = Files.exists(CPU_TIMES);

    private long busyTicks;
    private long allTicks;

    /** The part of all CPUs that was in use since the last call, from 0 to 1. */
    public double cpu() {
        if (!LINUX) {
            return Math.max(0, system().getCpuLoad());
        }
        // user, nice, system, idle, iowait, irq, softirq
        long[] ticks = Stream.of(lines(CPU_TIMES, 1).getFirst().split(" +", -1))
                .skip(1)
                .limit(7)
                .mapToLong(Long::parseLong)
                .toArray();
        long all = LongStream.of(ticks).sum();
        long busy = all - ticks[3] - ticks[4];
        double part = (busy - busyTicks) / (double) Math.max(1, all - allTicks);
        busyTicks = busy;
        allTicks = all;
        return part;
    }

    /** All of the machine's, even those that a container or an affinity keeps from the agent. */
    public static long cpus() {
        return LINUX
                ? lines(CPU_TIMES, Integer.MAX_VALUE).stream()
                                .filter(line -> line.startsWith("cpu"))
                                .count()
                        - 1
                : Runtime.getRuntime().availableProcessors();
    }

    /** The part of the memory that is in use, from 0 to 1. On Linux, caches that the kernel can drop count as free. */
    public static double memory() {
        if (!LINUX) {
            return 1 - system().getFreeMemorySize() / (double) system().getTotalMemorySize();
        }
        // total, free, available
        double[] sizes = lines(MEMORY, 3).stream()
                .mapToDouble(line -> Long.parseLong(line.split(" +", -1)[1]))
                .toArray();
        return 1 - sizes[2] / sizes[0];
    }

    private static com.sun.management.OperatingSystemMXBean system() {
        return ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class);
    }

    private static List<String> lines(Path file, int count) {
        try (Stream<String> lines = Files.lines(file)) {
            return lines.limit(count).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
