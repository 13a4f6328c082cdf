package dev.dunlin.agent.process;

import java.time.Duration;

/** The CPU time of processes. */
public final class CpuTime {
    private static final boolean LINUX = "Linux".equals(System.getProperty("os.name"));
    private static final double TICKS_PER_SECOND = 100;

    private CpuTime() {}

    /** In seconds; 0 if it is gone. Only Linux tells that of the children that it has reaped. */
    public static double withChildren(ProcessHandle process) {
        return LINUX
                ? ProcessTable.cpuTicks((int) process.pid()) / TICKS_PER_SECOND
                : process.info().totalCpuDuration().orElse(Duration.ZERO).toMillis() / 1e3;
    }
}
