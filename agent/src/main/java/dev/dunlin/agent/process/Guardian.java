package dev.dunlin.agent.process;

import dev.dunlin.agent.process.Libc.Call;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Acts on the tasks when the agent cannot. It is a shell that waits for a pipe to close, which the kernel does however
 * the agent dies, and for a timer that a running agent keeps putting off. Only then does it start {@link GuardianMain}.
 */
final class Guardian implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Guardian.class);

    private static final String SCRIPT = """
            trap '' HUP INT TERM
            while dd bs=8 count=1 <&4; do "$@" suspend; done &
            read -r _
            "$@" kill
            kill -KILL 0""";

    /** An agent that is not frozen has suspended its tasks by then, and stopped the timer. */
    private static final long HEAD_START_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final int CLOCK_MONOTONIC = 1;
    private static final int TFD_TIMER_ABSTIME = 1;
    private static final int MFD_CLOEXEC = 1;

    private final Spawner spawner;
    private final String agentId;
    private final int memory;
    private final int timer;
    private final Ledger ledger;
    private int lifeline = -1;
    private volatile int pid;
    private boolean closed;

    Guardian(Spawner spawner, String agentId) {
        this.spawner = spawner;
        this.agentId = agentId;
        Scratch scratch = Scratch.ofThisThread();
        memory = aboveOurs(Call.MEMFD_CREATE.with(
                scratch.strings(List.of(List.of("dunlin"))).string(0), MFD_CLOEXEC));
        timer = aboveOurs(Call.TIMERFD_CREATE.with(CLOCK_MONOTONIC, Libc.O_CLOEXEC));
        try {
            ledger = new Ledger(memory);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot share memory with the guardian", e);
        }
    }

    /** Lest one be overwritten while the others are put in their places in the guardian. */
    private static int aboveOurs(int descriptor) {
        int moved = Call.FCNTL.with(descriptor, Libc.F_DUPFD_CLOEXEC, 5);
        LinuxLauncher.closeAll(descriptor);
        return moved;
    }

    Ledger ledger() {
        return ledger;
    }

    /** The session of its processes; 0 while there are none. */
    int session() {
        return pid;
    }

    /** An agent that never starts a task needs no guardian. */
    synchronized void start() throws LaunchException {
        if (pid != 0 || closed) {
            return;
        }
        int[] pipe = Scratch.ofThisThread().pipe();
        if (pipe.length == 0) {
            throw LaunchException.shortOf("file descriptors");
        }
        List<String> command = new ArrayList<>(List.of("sh", "-c", SCRIPT, "dunlin-guardian"));
        command.addAll(List.of(
                OwnJava.program(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                OwnJava.locationOf(GuardianMain.class).toString(),
                GuardianMain.class.getName(),
                agentId));
        int nothing = spawner.nothing();
        try {
            List<String> variables = List.of("PATH=/usr/bin:/bin", "LC_ALL=C.UTF-8");
            pid = spawner.spawn(
                    Path.of("/bin/sh"), command, Path.of("/"), variables, pipe[0], nothing, nothing, memory, timer);
            lifeline = pipe[1];
            pipe[1] = -1;
        } finally {
            LinuxLauncher.closeAll(pipe);
        }
    }

    /** Returns whether it had died, and must be started again. */
    synchronized boolean buryIfDead() {
        if (pid == 0
                || ProcessTable.entry(pid).filter(ProcessTable.Entry::zombie).isEmpty()) {
            return false;
        }
        LOG.warn("The process that ends tasks when the agent dies was killed. Starting another.");
        dismiss();
        return true;
    }

    synchronized void suspendAt(long deadline) {
        ledger.setDeadline(deadline);
        setTimer(deadline + HEAD_START_NANOS);
    }

    synchronized void stopTimer() {
        setTimer(0);
    }

    private void setTimer(long nanoTime) {
        if (!closed) {
            Scratch scratch = Scratch.ofThisThread();
            scratch.buffer()
                    .putLong(0)
                    .putLong(0)
                    .putLong(nanoTime / 1_000_000_000)
                    .putLong(nanoTime % 1_000_000_000);
            Call.TIMERFD_SETTIME.with(timer, TFD_TIMER_ABSTIME, scratch.address());
        }
    }

    private void dismiss() {
        if (pid != 0) {
            Call.KILL.with(-pid, Libc.SIGKILL); // it is not reaped yet, so the number is still its own
            while (Call.WAIT4.with(-pid, 0, 0) > 0) {
                // Its children become ours as it dies.
            }
            LinuxLauncher.closeAll(lifeline);
            pid = 0;
        }
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            dismiss();
            LinuxLauncher.closeAll(memory, timer);
        }
    }
}
