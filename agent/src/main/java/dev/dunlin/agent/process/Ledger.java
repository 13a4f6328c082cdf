package dev.dunlin.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.agent.process.Libc.Call;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** What an agent tells its guardian. It lies in memory that both have mapped, so an entry costs no system call. */
final class Ledger {
    private static final int DEADLINE_AT = 0;
    private static final int ALIVE_AT = 8;
    private static final int CGROUP_LENGTH_AT = 16;
    private static final int CGROUP_AT = 20;

    /** From here on there is a byte for each possible pid. Only the pages that are touched take up memory. */
    private static final int SESSIONS_AT = 8192;

    private static final int PIDS = 1 << 22;
    private static final int CLOCK_BOOTTIME = 7;
    private static final long NANOS_PER_TICK = 10_000_000;

    private final ByteBuffer memory;

    Ledger(int descriptor) throws IOException {
        try (FileChannel file = FileChannel.open(
                Path.of("/proc/self/fd/" + descriptor), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            memory = file.map(FileChannel.MapMode.READ_WRITE, 0, SESSIONS_AT + PIDS);
        }
    }

    /** A session is listed while its leader is an unreaped child of the agent, so that no other can have its number. */
    void list(int session, boolean listed) {
        memory.put(SESSIONS_AT + session, (byte) (listed ? 1 : 0));
    }

    void noteAlive() {
        Scratch scratch = Scratch.ofThisThread();
        Call.CLOCK_GETTIME.with(CLOCK_BOOTTIME, scratch.address());
        long nanos =
                scratch.buffer().getLong(0) * 1_000_000_000 + scratch.buffer().getLong(8);
        synchronized (this) {
            memory.putLong(ALIVE_AT, Math.max(memory.getLong(ALIVE_AT), nanos / NANOS_PER_TICK));
        }
    }

    /** Once the agent is dead, a session's number can pass to a stranger, whose processes are all younger than that. */
    boolean vouchesFor(ProcessTable.Entry process) {
        return process.session() > 0
                && memory.get(SESSIONS_AT + process.session()) != 0
                && process.startTicks() <= memory.getLong(ALIVE_AT);
    }

    void setDeadline(long nanoTime) {
        memory.putLong(DEADLINE_AT, nanoTime);
        VarHandle.fullFence();
    }

    /** On Linux all JVMs read the same clock. */
    boolean deadlinePassed() {
        VarHandle.fullFence();
        return System.nanoTime() - memory.getLong(DEADLINE_AT) >= 0;
    }

    void setCgroup(Path parent) {
        byte[] text = parent.toString().getBytes(UTF_8);
        memory.put(CGROUP_AT, text).putInt(CGROUP_LENGTH_AT, text.length);
    }

    /** The cgroup beneath which the agent makes its own, if it does. */
    Optional<Path> cgroup() {
        byte[] text = new byte[memory.getInt(CGROUP_LENGTH_AT)];
        memory.get(CGROUP_AT, text);
        return text.length == 0 ? Optional.empty() : Optional.of(Path.of(new String(text, UTF_8)));
    }
}
