package dev.dunlin.agent.process;

import java.util.List;

/** Holds one task's processes to an amount of memory. */
interface MemoryLimit extends AutoCloseable {
    MemoryLimit NONE = _ -> 0;

    /** For when there is no cgroup. It misses what comes and goes between two looks. */
    static MemoryLimit sampled(long limitBytes) {
        return family -> {
            List<ProcessTable.Entry> members = family.recentMembers();
            // The first sum is quick, but counts what a process shares with its forks once for each of them.
            if (members.stream()
                            .mapToLong(member -> ProcessTable.heldBytes(member.pid()))
                            .sum()
                    <= limitBytes) {
                return 0;
            }
            long bytes = members.stream()
                    .mapToLong(member -> ProcessTable.shareOfHeldBytes(member.pid()))
                    .sum();
            return bytes > limitBytes ? bytes : 0;
        };
    }

    /** See {@link Child#memoryExceededAtBytes}. */
    long exceededAtBytes(Descendants.Family family);

    /** Whether a process is known to be left. */
    default boolean occupied() {
        return false;
    }

    @Override
    default void close() {}
}
