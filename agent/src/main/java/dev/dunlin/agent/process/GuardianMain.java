package dev.dunlin.agent.process;

import dev.dunlin.agent.process.Libc.Call;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Kills the tasks of an agent that has died, or suspends those of one that is frozen. See {@link Guardian}.
 *
 * <p>A process is a task's if it has the agent's random id in its environment, lies in one of the agent's cgroups, or is
 * vouched for by the {@link Ledger}; so are its descendants and the rest of its session. A bare pid proves nothing.
 */
public final class GuardianMain {
    private static final int LEDGER_DESCRIPTOR = 3;

    private final String agentId;
    private final Ledger ledger;

    GuardianMain(String agentId, Ledger ledger) {
        this.agentId = agentId;
        this.ledger = ledger;
    }

    public static void main(String[] args) throws IOException {
        GuardianMain guardian = new GuardianMain(args[0], new Ledger(LEDGER_DESCRIPTOR));
        if (args[1].equals("kill")) {
            guardian.kill();
        } else {
            guardian.suspend();
        }
    }

    private void kill() {
        // Frozen first, they can neither fork nor see each other die, and none ends and frees its pid.
        ProcessTable.freeze(this::tasks).forEach(process -> Call.KILL.with(process.pid(), Libc.SIGKILL));
        ledger.cgroup().ifPresent(parent -> Cgroups.removeAll(parent, agentId));
    }

    private void suspend() {
        if (ledger.deadlinePassed()) {
            Collection<ProcessTable.Entry> frozen = ProcessTable.freeze(this::tasks);
            if (!ledger.deadlinePassed()) { // the agent woke meanwhile, and may have resumed them already
                frozen.forEach(process -> Call.KILL.with(process.pid(), Libc.SIGCONT));
            }
        }
    }

    List<ProcessTable.Entry> tasks() {
        ProcessTable table = new ProcessTable();
        Set<Integer> confined = ledger.cgroup()
                .map(parent -> Cgroups.taskMembers(parent, agentId))
                .orElse(Set.of());
        String marker = Descendants.marker(agentId);
        List<ProcessTable.Entry> all = table.all();
        Set<ProcessTable.Entry> found = new LinkedHashSet<>();
        Set<Integer> sessions = new HashSet<>();
        for (ProcessTable.Entry process : all) {
            if (ledger.vouchesFor(process)) {
                sessions.add(process.session());
            }
        }
        for (ProcessTable.Entry process : all) {
            if (!found.contains(process)
                    && (sessions.contains(process.session())
                            || confined.contains(process.pid())
                            || ProcessTable.environment(process.pid()).stream()
                                    .anyMatch(variable -> variable.startsWith(marker)))) {
                found.add(process);
                found.addAll(table.descendants(process.pid()));
            }
        }
        return List.copyOf(found);
    }
}
