package dev.dunlin.agent.process;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Starts processes. Their standard input is empty. */
public interface Launcher extends AutoCloseable {

    /** Native where the system has what that needs. {@code -Ddunlin.launcher=portable} chooses the other anyway. */
    static Launcher forThisMachine() {
        boolean portable = "portable".equals(System.getProperty("dunlin.launcher"));
        return !portable && LinuxLauncher.supported() ? new LinuxLauncher() : new PortableLauncher();
    }

    /** @param environment all of it; nothing is inherited */
    Child launch(List<String> command, Path directory, Map<String, String> environment) throws LaunchException;

    /** Ends what finished processes left behind. */
    @Override
    void close();
}
