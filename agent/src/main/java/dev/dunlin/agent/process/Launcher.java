package dev.dunlin.agent.process;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Starts processes. Their standard input is empty. */
public interface Launcher extends AutoCloseable {

    /** Native where the system has what that needs. {@code -Ddunlin.launcher=portable} chooses the other anyway. */
    static Launcher forThisMachine() {
        return LinuxLauncher.chosen() ? new LinuxLauncher() : new PortableLauncher();
    }

    /** Starts one of the agent's own programs, such as a sensor. */
    default Child launch(List<String> command, Path directory, Map<String, String> environment) throws LaunchException {
        return launch(command, directory, environment, null);
    }

    /**
     * @param environment all of it; nothing is inherited
     * @param task null if the process is not a task's
     */
    Child launch(List<String> command, Path directory, Map<String, String> environment, @Nullable Confinement task)
            throws LaunchException;

    /** From now on, tasks start at the lowest priority. Where only a whole process tree can be lowered, it does nothing. */
    void lowerPriority();

    /**
     * Waits for the launches that are under way. Until its program runs, a new process shares the agent's open files, and
     * the system refuses to run a file that any process has open for writing. Call it between writing and running one.
     */
    void awaitLaunches();

    /** Suspends all processes of tasks, and returns false if this system cannot. */
    boolean suspend();

    /** Those that are paused stay so. */
    void resume();

    /** What {@link Leftovers} finds its processes by; empty if it cannot. */
    default String id() {
        return "";
    }

    /** Has tasks suspended from outside, where possible, should this JVM itself be frozen at that {@link System#nanoTime}. */
    default void suspendIfFrozenAt(long deadline) {}

    /** Ends what finished processes left behind. */
    @Override
    void close();
}
