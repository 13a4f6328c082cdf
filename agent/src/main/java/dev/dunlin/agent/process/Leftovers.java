package dev.dunlin.agent.process;

import dev.dunlin.agent.process.Libc.Call;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** The processes of an agent that has died. They are known by its launcher's random id, never by a pid. */
public final class Leftovers {
    private static final long PAUSE_MILLIS = 50;
    private static final int PAUSES_BEFORE_WARNING = 100;

    private Leftovers() {}

    /** Returns once its {@link Guardian} has finished. Kills what bears its marker, in case the guardian died too. */
    public static void awaitEnd(String launcherId) {
        for (int pauses = 0; !launcherId.isEmpty() && LinuxLauncher.chosen(); pauses++) {
            if (!guarded(launcherId)) {
                var tasks = ProcessTable.freeze(() -> marked(launcherId));
                if (tasks.isEmpty()) {
                    return;
                }
                tasks.forEach(process -> Call.KILL.with(process.pid(), Libc.SIGKILL));
            }
            if (pauses == PAUSES_BEFORE_WARNING) {
                LoggerFactory.getLogger(Leftovers.class)
                        .warn("Waiting for the tasks of the last agent of this name to end");
            }
            try {
                Thread.sleep(PAUSE_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new CancellationException("Interrupted while waiting for old tasks to end.");
            }
        }
    }

    private static boolean guarded(String launcherId) {
        return new ProcessTable()
                .all().stream()
                        .anyMatch(
                                process -> ProcessTable.arguments(process.pid()).contains(launcherId));
    }

    private static List<ProcessTable.Entry> marked(String launcherId) {
        String marker = Descendants.marker(launcherId);
        ProcessTable table = new ProcessTable();
        return table.all().stream()
                .filter(process -> ProcessTable.environment(process.pid()).stream()
                        .anyMatch(variable -> variable.startsWith(marker)))
                .flatMap(process -> Stream.concat(Stream.of(process), table.descendants(process.pid()).stream()))
                .toList();
    }
}
