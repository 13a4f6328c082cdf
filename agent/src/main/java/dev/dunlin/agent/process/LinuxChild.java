package dev.dunlin.agent.process;

import dev.dunlin.agent.process.Libc.Call;
import dev.dunlin.api.Channel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One thread waits in {@code poll} for both output pipes and the exit, so a task costs no thread switch of ours. */
final class LinuxChild implements Child {
    private static final int PRIO_PGRP = 1;
    private static final int LOWEST_PRIORITY = 19;
    private static final int SESSION_TRIES = 2000;
    private static final int POLLFD_BYTES = 8;
    private static final int EXIT = 2;
    private static final int RUSAGE_AT = 8;
    private static final int MAXRSS_AT = 32;

    /** The kernel's counts of resident memory are this inexact. */
    private static final long RSS_SLACK_BYTES = 4 << 20;

    private static volatile long agentPeakBytes;

    private final Descendants.Family family;
    private final MemoryLimit limit;

    /** Standard output, standard error and the exit; negative once closed. */
    private final int[] descriptors;

    private @Nullable Exit exit;
    private long peakBytes;

    private int sessionTriesLeft;

    LinuxChild(Descendants.Family family, MemoryLimit limit, int out, int err) {
        this.limit = limit;
        this.family = family;
        descriptors = new int[] {out, err, Libc.pidfdOpen(family.leader())};
    }

    /** Call it at once after the start. What the process has forked so far is still in its group. */
    void lowerPriority() {
        Call.SETPRIORITY.with(PRIO_PGRP, family.leader(), LOWEST_PRIORITY);
        sessionTriesLeft = Files.exists(Path.of("/proc/self/autogroup")) ? SESSION_TRIES : 0;
    }

    /**
     * A desktop's kernel shares the CPU between sessions first, so the task's session needs a low priority of its own. Only
     * root may set one more often than every 100 ms.
     */
    private void lowerSession() {
        try {
            Files.writeString(Path.of("/proc/" + family.leader() + "/autogroup"), Integer.toString(LOWEST_PRIORITY));
            sessionTriesLeft = 0;
        } catch (IOException tooSoon) {
            sessionTriesLeft--;
        }
    }

    @Override
    public boolean await(int millis, @Nullable Sink sink) {
        if (sessionTriesLeft > 0 && exit == null) {
            lowerSession();
        }
        Scratch scratch = Scratch.ofThisThread();
        ByteBuffer buffer = scratch.buffer();
        for (int i = 0; i < descriptors.length; i++) {
            buffer.putInt(i * POLLFD_BYTES, sink == null && i != EXIT ? -1 : descriptors[i]);
            buffer.putShort(i * POLLFD_BYTES + 4, Libc.POLLIN).putShort(i * POLLFD_BYTES + 6, (short) 0);
        }
        boolean blind = exit == null && descriptors[EXIT] < 0;
        Call.POLL.with(scratch.address(), descriptors.length, blind && drained() ? Math.min(millis, 1) : millis);
        short out = buffer.getShort(6);
        short err = buffer.getShort(POLLFD_BYTES + 6);
        if (blind || buffer.getShort(EXIT * POLLFD_BYTES + 6) != 0) {
            reap(scratch);
        }
        boolean wroteOut = sink != null && out != 0 && read(scratch, 0, out, Channel.STDOUT, sink);
        boolean wroteErr = sink != null && err != 0 && read(scratch, 1, err, Channel.STDERR, sink);
        return wroteOut || wroteErr;
    }

    private boolean read(Scratch scratch, int index, short events, Channel channel, Sink sink) {
        ByteBuffer buffer = scratch.buffer();
        int count = (events & Libc.POLLIN) == 0
                ? 0
                : Call.READ.with(descriptors[index], scratch.address(), buffer.capacity());
        if (count > 0) {
            sink.write(channel, buffer.limit(count));
        } else if (count == 0) {
            close(index);
        }
        return count > 0;
    }

    private void reap(Scratch scratch) {
        long usage = scratch.address() + RUSAGE_AT;
        if (Call.WAIT4.with(family.leader(), scratch.address(), Libc.WNOHANG, usage, 0, 0) != family.leader()) {
            return;
        }
        family.leaderReaped();
        ByteBuffer buffer = scratch.buffer();
        int status = buffer.getInt(0);
        int signal = status & 0x7f;
        long cpuMicros = micros(buffer, RUSAGE_AT) + micros(buffer, RUSAGE_AT + 16);
        exit = new Exit(signal == 0 ? (status >> 8) & 0xff : 128 + signal, signal, cpuMicros);
        close(EXIT);

        // Until its exec, a child shares the agent's memory, and the kernel counts that toward the child's peak.
        // Its figure is therefore the child's own only if it is above the agent's. Otherwise the samples must do.
        long reported = buffer.getLong(RUSAGE_AT + MAXRSS_AT) << 10;
        if (reported > agentPeakBytes + RSS_SLACK_BYTES) {
            // Not from getrusage, where the agent's own figure likewise includes that of whatever started it.
            agentPeakBytes =
                    ProcessTable.peakResidentBytes((int) ProcessHandle.current().pid());
            if (reported > agentPeakBytes + RSS_SLACK_BYTES) {
                peakBytes = Math.max(peakBytes, reported);
            }
        }
    }

    private static long micros(ByteBuffer timeval, int at) {
        return timeval.getLong(at) * 1_000_000 + timeval.getLong(at + 8);
    }

    @Override
    public @Nullable Exit exit() {
        return exit;
    }

    @Override
    public boolean drained() {
        return descriptors[0] < 0 && descriptors[1] < 0;
    }

    @Override
    public boolean mayHaveSurvivors() {
        return Call.KILL.with(-family.leader(), 0) == 0 || limit.occupied();
    }

    @Override
    public boolean alive() {
        return !family.members().isEmpty();
    }

    @Override
    public void signal(boolean force) {
        // The members are listed first: once a parent has died, it is harder to tell whose its children are.
        List<ProcessTable.Entry> members = family.members();
        send(members, force ? Libc.SIGKILL : Libc.SIGTERM);
        if (!force) {
            send(members, Libc.SIGCONT); // a suspended process would sleep through its grace
        }
    }

    @Override
    public boolean pause() {
        if (exit == null) { // its group stops at once, while tasks take turns at finding the rest of their families
            Call.KILL.with(-family.leader(), Libc.SIGSTOP);
        }
        family.pause();
        return true;
    }

    @Override
    public void resume() {
        family.resume();
    }

    private void send(List<ProcessTable.Entry> members, int signal) {
        // A signal to the group also reaches what forks meanwhile. The number is ours while any member has it.
        if (members.stream().anyMatch(member -> member.group() == family.leader())) {
            Call.KILL.with(-family.leader(), signal);
        }
        members.stream()
                .filter(member -> member.group() != family.leader())
                .forEach(member -> Call.KILL.with(member.pid(), signal));
    }

    @Override
    public void sample(boolean descendantsToo) {
        if (exit != null) {
            return;
        }
        peakBytes = Math.max(peakBytes, ProcessTable.peakResidentBytes(family.leader()));
        if (descendantsToo) {
            // The table may be older than the task, but only it has the children of other threads.
            Set<Integer> descendants = new HashSet<>(ProcessTable.currentDescendants(family.leader()));
            family.recentDescendants().forEach(descendant -> descendants.add(descendant.pid()));
            for (int descendant : descendants) {
                peakBytes = Math.max(peakBytes, ProcessTable.peakResidentBytes(descendant));
            }
        }
    }

    @Override
    public @Nullable Long peakMemoryBytes() {
        return peakBytes == 0 ? null : peakBytes;
    }

    @Override
    public long memoryExceededAtBytes() {
        return limit.exceededAtBytes(family);
    }

    private void close(int index) {
        LinuxLauncher.closeAll(descriptors[index]);
        descriptors[index] = -1;
    }

    @Override
    public void close() {
        for (int i = 0; i < descriptors.length; i++) {
            close(i);
        }
        limit.close();
        family.close();
    }
}
