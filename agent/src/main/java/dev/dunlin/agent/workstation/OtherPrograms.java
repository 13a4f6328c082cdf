package dev.dunlin.agent.workstation;

import dev.dunlin.agent.facts.Usage;
import dev.dunlin.agent.process.CpuTime;

/** The CPU time that the machine spends, less that of the agent and its descendants. */
final class OtherPrograms {
    private final Usage machine = new Usage();
    private final long cpus = Usage.cpus();
    private long readAtNanos = System.nanoTime();
    private double ownSeconds = CpuTime.withChildren(ProcessHandle.current());
    private double descendantsSeconds;
    private boolean wasActive;

    OtherPrograms() {
        machine.cpu();
    }

    /**
     * How many CPUs they have used since the last call.
     *
     * @param active whether the agent has tasks. Finding its descendants costs too much to do when it has none.
     */
    double cpus(boolean active) {
        double before = ownSeconds + descendantsSeconds;
        if (active || wasActive) {
            descendantsSeconds = ProcessHandle.current()
                    .descendants()
                    .mapToDouble(CpuTime::withChildren)
                    .sum();
        }
        wasActive = active;
        ownSeconds = CpuTime.withChildren(ProcessHandle.current());
        long now = System.nanoTime();
        double own = Math.max(0, ownSeconds + descendantsSeconds - before) * 1e9 / (now - readAtNanos);
        readAtNanos = now;
        return Math.max(0, machine.cpu() * cpus - own);
    }
}
