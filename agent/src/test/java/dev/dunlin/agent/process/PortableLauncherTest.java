package dev.dunlin.agent.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class PortableLauncherTest {
    @Test
    @Timeout(20)
    void stoppingEndsEvenIfNoOneReapsTheOrphans(@TempDir Path folder) throws LaunchException {
        assumeTrue(LinuxLauncher.supported());
        // Orphans now come to this process and stay zombies, as in a container that has no init.
        Libc.becomeSubreaper();
        List<String> command = List.of("/bin/sh", "-c", "sleep 100 & echo ready; exec sleep 100");

        try (Launcher launcher = new PortableLauncher();
                Child child = launcher.launch(command, folder, Map.of("PATH", "/usr/bin:/bin"))) {
            assertThat(child.await(15_000, (_, _) -> {})).isTrue();

            child.stop(0, (_, _) -> {});

            assertThat(child.alive()).isFalse();
            assertThat(child.drained()).isTrue();
        }
    }

    @Test
    void shortageOfTheMachineIsToldFromAFaultOfTheTask() {
        assertThat(PortableLauncher.shortage(
                        failure("Bad file descriptor, error: 24 (Too many open files) \nPossible reasons:")))
                .contains("file descriptors");
        assertThat(PortableLauncher.shortage(failure("error=12, Cannot allocate memory")))
                .contains("memory");
        assertThat(PortableLauncher.shortage(failure("Exec failed, error: 2 (No such file or directory) ")))
                .isEmpty();
    }

    private static IOException failure(String reason) {
        return new IOException("Cannot run program \"error=24\": " + reason, new IOException(reason));
    }
}
