package dev.dunlin.agent.run;

import dev.dunlin.agent.process.LaunchException;
import dev.dunlin.agent.process.Launcher;
import dev.dunlin.agent.work.Ticket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Worker JVMs that have no task now, kept for the next task of their kind. */
final class Workers {
    private static final Duration KEPT = Duration.ofMinutes(1);

    private record Idle(Worker worker, long sinceNanos) {}

    private final Launcher launcher;
    private final Lease lease;
    private final Jars jars;
    private final int mostIdle;
    private final Deque<Idle> idle = new ArrayDeque<>();

    Workers(Launcher launcher, Lease lease, Jars jars, int mostIdle) {
        this.lease = lease;
        this.launcher = launcher;
        this.jars = jars;
        this.mostIdle = mostIdle;
    }

    Worker acquire(Worker.Kind kind, Ticket first) throws LaunchException {
        for (Worker worker = takeIdle(kind); worker != null; worker = takeIdle(kind)) {
            if (worker.usable()) {
                return worker;
            }
            worker.close();
        }
        List<Path> classPath = new ArrayList<>();
        for (String hash : kind.classPath()) {
            classPath.add(jars.get(hash, kind.account()));
        }
        return Worker.start(launcher, lease, kind, classPath, first);
    }

    /** The one used last, whose code is the likeliest to be compiled. */
    private synchronized @Nullable Worker takeIdle(Worker.Kind kind) {
        for (Iterator<Idle> newest = idle.descendingIterator(); newest.hasNext(); ) {
            Worker worker = newest.next().worker();
            if (worker.kind().equals(kind)) {
                newest.remove();
                return worker;
            }
        }
        return null;
    }

    void release(Worker worker) {
        Idle surplus;
        synchronized (this) {
            idle.add(new Idle(worker, System.nanoTime()));
            surplus = idle.size() > mostIdle ? idle.removeFirst() : null;
        }
        if (surplus != null) {
            surplus.worker().close();
        }
    }

    void retireUnused() {
        retire(entry -> System.nanoTime() - entry.sinceNanos() > KEPT.toNanos());
    }

    void retireIdle(Predicate<Worker.Kind> kinds) {
        retire(entry -> kinds.test(entry.worker().kind()));
    }

    private void retire(Predicate<Idle> condition) {
        List<Idle> retired;
        synchronized (this) {
            retired = idle.stream().filter(condition).toList();
            idle.removeAll(retired);
        }
        retired.forEach(entry -> entry.worker().close());
    }
}
