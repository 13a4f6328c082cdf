package dev.dunlin.agent.process;

import dev.dunlin.api.Channel;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A process that was started, with all its descendants. For one thread at a time, except {@link #signal}. */
public interface Child extends AutoCloseable {

    interface Sink {
        /** The bytes are valid only during the call. */
        void write(Channel channel, ByteBuffer bytes);
    }

    /**
     * @param code 128 plus the signal if one ended the process, as shells have it
     * @param signal 0 if it exited by itself
     */
    record Exit(int code, int signal, long cpuMicros) {
        public String describe() {
            String name = switch (signal) {
                case 1 -> " (SIGHUP)";
                case 2 -> " (SIGINT)";
                case 6 -> " (SIGABRT)";
                case 8 -> " (SIGFPE)";
                case 9 -> " (SIGKILL)";
                case 11 -> " (SIGSEGV)";
                case 13 -> " (SIGPIPE)";
                case 15 -> " (SIGTERM)";
                default -> "";
            };
            return signal == 0 ? "exited with status " + code : "was killed by signal " + signal + name;
        }
    }

    /**
     * Waits at most this long for output or the exit, and returns whether there was output.
     *
     * @param sink null to leave output unread, which makes the process wait once its pipe is full
     */
    boolean await(int millis, @Nullable Sink sink);

    /** Null until {@link #await} has seen the first process end. */
    @Nullable
    Exit exit();

    /** Whether both output streams were read to their ends. */
    boolean drained();

    /** A cheap test after the exit. What it misses is ended a moment later by the launcher. */
    boolean mayHaveSurvivors();

    /** Whether any process of the tree lives. */
    boolean alive();

    /** Sends SIGTERM, or SIGKILL if forced, to every process of the tree. */
    void signal(boolean force);

    /** Suspends the tree until {@link #resume}, whatever {@link Launcher#resume} does. Returns false if this system cannot. */
    boolean pause();

    void resume();

    /** Looks at what the processes use now. */
    void sample(boolean descendantsToo);

    /** The peak resident memory of the tree's largest process; null if nothing is known. */
    @Nullable
    Long peakMemoryBytes();

    /** The most that the tree was seen to use, if it has gone past its limit of memory; otherwise 0. */
    long memoryExceededAtBytes();

    /** Asks the tree to end, kills what is left after the grace, and returns when it is gone and its output is read. */
    default void stop(long graceMillis, Sink sink) {
        signal(false);
        long killAt = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(graceMillis);
        for (int pause = 2; alive() || exit() == null; pause = Math.min(2 * pause, 100)) {
            if (System.nanoTime() >= killAt) {
                signal(true);
            }
            long lookAt = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(pause);
            do {
                await(Math.min(pause, 10), sink);
            } while (System.nanoTime() < lookAt);
        }
        // Bounded, because a process beyond our reach may have been handed a pipe and write on.
        int reads = 0;
        while (!drained() && await(20, sink) && reads < 1000) {
            reads++;
        }
    }

    @Override
    void close();
}
