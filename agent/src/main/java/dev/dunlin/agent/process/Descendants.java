package dev.dunlin.agent.process;

import dev.dunlin.agent.process.Libc.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Knows which task each of the agent's descendants belongs to, however it tried to get away.
 *
 * <p>The agent is a subreaper, so a process whose parent dies becomes the agent's child. Such an orphan is matched to
 * its task by its session, by having been seen before, or by a marker in its environment. If none of those tells, it
 * is a stray once every task that is older than it has ended. Only descendants of the agent in sessions other than
 * the agent's own are ever considered, so no signal can reach any other process.
 */
final class Descendants implements AutoCloseable {
    static final int SELF = (int) ProcessHandle.current().pid();
    static final String VARIABLE = "DUNLIN_PROCESS";
    private static final Duration SWEEP_PAUSE = Duration.ofSeconds(1);

    /** Reading the table for samples takes at most about one part in this many of a CPU. */
    private static final int SAMPLING_SHARE = 100;

    interface Start {
        /** Starts a process in a new session with this variable in its environment, and returns its pid. */
        int spawn(String marker) throws LaunchException;
    }

    private final String markerPrefix;
    private final Guardian guardian;
    private final int ownSession = Call.GETSID.with(0);
    private final Map<Integer, Family> families = new ConcurrentHashMap<>();
    private final AtomicLong serial = new AtomicLong();

    /** Held for reading from a spawn until its family is known, lest a new child be taken for an orphan. */
    private final ReadWriteLock births = new ReentrantReadWriteLock();

    private final Thread sweeper =
            Thread.ofPlatform().name("dunlin-sweeper").daemon().unstarted(this::keepSweeping);
    /** Keeps the resuming of all from undoing the pause of one. */
    private final Object pausing = new Object();

    private volatile boolean sweepDue;
    private @Nullable ProcessTable table;

    Descendants(String agentId, Guardian guardian) {
        this.guardian = guardian;
        markerPrefix = marker(agentId);
        Libc.becomeSubreaper();
        sweeper.start();
    }

    /** How the marker of each of the agent's processes begins. */
    static String marker(String agentId) {
        return VARIABLE + "=" + agentId + "-";
    }

    Family start(boolean task, Start start) throws LaunchException {
        String marker = markerPrefix + serial.incrementAndGet();
        births.readLock().lock();
        try {
            if (task) {
                guardian.start();
            }
            Family family = new Family(start.spawn(marker), marker, task);
            guardian.ledger().list(family.leader, true);
            guardian.ledger().noteAlive();
            families.put(family.leader, family);
            return family;
        } finally {
            births.readLock().unlock();
        }
    }

    void awaitBirths() {
        Locks.awaitReaders(births);
    }

    private boolean ownProcess(ProcessTable.Entry child) {
        return child.session() == ownSession || child.session() == guardian.session();
    }

    /** Tasks that stop together share one reading of the table. */
    private synchronized ProcessTable tableSince(long nanos) {
        if (table == null || table.takenAtNanos() - nanos < 0) {
            table = new ProcessTable();
        }
        return table;
    }

    private synchronized ProcessTable recentTable() {
        return tableSince(System.nanoTime() - (table == null ? 0 : SAMPLING_SHARE * table.costNanos()));
    }

    private Map<Integer, Family> known() {
        births.writeLock().lock();
        try {
            return Map.copyOf(families);
        } finally {
            births.writeLock().unlock();
        }
    }

    /** The living processes that belong to the family, with those that can belong to no other. Null asks for strays. */
    private List<ProcessTable.Entry> survey(@Nullable Family asker) {
        ProcessTable now = tableSince(System.nanoTime());
        Map<Integer, Family> known = known();
        long oldestOther = now.children(SELF).stream()
                .filter(child -> known.containsKey(child.pid()) && known.get(child.pid()) != asker)
                .mapToLong(ProcessTable.Entry::startTicks)
                .min()
                .orElse(Long.MAX_VALUE);
        List<ProcessTable.Entry> found = new ArrayList<>();
        for (ProcessTable.Entry child : now.children(SELF)) {
            if (ownProcess(child)) {
                continue;
            }
            if (child.zombie() && !known.containsKey(child.pid())) {
                Call.WAIT4.with(child.pid(), 0, Libc.WNOHANG);
            } else if (belongs(child, asker, known, oldestOther)) {
                found.add(child);
                found.addAll(now.descendants(child.pid()));
            }
        }
        found.removeIf(entry -> entry.zombie() || Call.KILL.with(entry.pid(), 0) != 0); // gone, or beyond our rights
        return found;
    }

    private boolean belongs(
            ProcessTable.Entry child, @Nullable Family asker, Map<Integer, Family> known, long oldestOther) {
        Family owner = known.get(child.session());
        if (owner != null) {
            return owner == asker;
        }
        Optional<String> marker = ProcessTable.environment(child.pid()).stream()
                .filter(variable -> variable.startsWith(markerPrefix))
                .findFirst();
        for (Family family : known.values()) {
            if (family.hasSeen(child) || family.marker.equals(marker.orElse(""))) {
                return family == asker;
            }
        }
        return marker.isPresent() ? asker == null : child.startTicks() < oldestOther;
    }

    /** Strays count as tasks. */
    void suspend() {
        ProcessTable.freeze(() -> everyone(family -> family == null || family.task));
    }

    /** Paused families are frozen anew, since the guardian knows nothing of pauses. */
    void resume() {
        synchronized (pausing) {
            Set<Integer> paused = new HashSet<>();
            known().values().stream()
                    .filter(family -> family.paused)
                    .forEach(family ->
                            ProcessTable.freeze(family::members).forEach(process -> paused.add(process.pid())));
            everyone(_ -> true).stream()
                    .filter(process -> !paused.contains(process.pid()))
                    .forEach(process -> Call.KILL.with(process.pid(), Libc.SIGCONT));
        }
    }

    /** The trees of those children whose session's family, or lack of one, passes the test. */
    private List<ProcessTable.Entry> everyone(Predicate<@Nullable Family> wanted) {
        ProcessTable now = tableSince(System.nanoTime());
        Map<Integer, Family> known = known();
        return trees(now, child -> wanted.test(known.get(child.session())));
    }

    private List<ProcessTable.Entry> trees(ProcessTable now, Predicate<ProcessTable.Entry> wanted) {
        List<ProcessTable.Entry> found = new ArrayList<>();
        for (ProcessTable.Entry child : now.children(SELF)) {
            if (!ownProcess(child) && wanted.test(child)) {
                found.add(child);
                found.addAll(now.descendants(child.pid()));
            }
        }
        return found;
    }

    private void keepSweeping() {
        try {
            while (true) {
                Thread.sleep(SWEEP_PAUSE);
                tendGuardian();
                // Orphans of tasks that run for long must be reaped too, so the sweep never stops for good.
                if (sweepDue
                        || (!families.isEmpty() && ThreadLocalRandom.current().nextInt(10) == 0)) {
                    sweep();
                }
            }
        } catch (InterruptedException closed) {
            // Nothing more to sweep.
        }
    }

    private void tendGuardian() {
        guardian.ledger().noteAlive();
        births.readLock().lock();
        try {
            if (guardian.buryIfDead()) {
                guardian.start();
            }
        } catch (LaunchException shortage) {
            // The next task's start tries again.
        } finally {
            births.readLock().unlock();
        }
    }

    /** Kills what tasks that have ended left behind. */
    private void sweep() {
        sweepDue = false;
        for (ProcessTable.Entry stray : survey(null)) {
            Call.KILL.with(stray.pid(), Libc.SIGKILL);
            sweepDue = true;
        }
    }

    @Override
    public void close() {
        sweeper.interrupt();
        sweep();
    }

    /** A process that the agent started, and all that came of it. */
    final class Family {
        private final int leader;
        private final String marker;
        private final boolean task;
        private volatile boolean paused;
        private volatile List<ProcessTable.Entry> seen = List.of();

        private Family(int leader, String marker, boolean task) {
            this.task = task;
            this.leader = leader;
            this.marker = marker;
        }

        int leader() {
            return leader;
        }

        List<ProcessTable.Entry> members() {
            seen = survey(this);
            return seen;
        }

        void pause() {
            synchronized (pausing) {
                paused = true;
                ProcessTable.freeze(this::members);
            }
        }

        void resume() {
            synchronized (pausing) {
                paused = false;
                members().forEach(process -> Call.KILL.with(process.pid(), Libc.SIGCONT));
            }
        }

        /** Cheap, and possibly out of date: for measuring, never for signalling. */
        List<ProcessTable.Entry> recentDescendants() {
            return recentTable().descendants(leader);
        }

        /** Likewise, and with the orphans that are plainly its own. */
        List<ProcessTable.Entry> recentMembers() {
            return trees(
                    recentTable(),
                    child -> child.session() == leader
                            || (!families.containsKey(child.session())
                                    && ProcessTable.environment(child.pid()).contains(marker)));
        }

        /** From now on the leader's pid may pass to a stranger. */
        void leaderReaped() {
            guardian.ledger().list(leader, false);
        }

        private boolean hasSeen(ProcessTable.Entry process) {
            return seen.stream()
                    .anyMatch(old -> old.pid() == process.pid() && old.startTicks() == process.startTicks());
        }

        void close() {
            families.remove(leader, this);
            sweepDue = true;
        }
    }
}
