package dev.dunlin.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GuardianTest {
    @TempDir
    Path folder;

    private static boolean suspended(int pid) throws IOException {
        return Files.readString(Path.of("/proc/" + pid + "/stat")).contains(") T ");
    }

    /** Never calling {@link Launcher#suspend} is what a frozen agent does. */
    @Test
    void suspendsTasksWhenTheAgentMissesItsDeadline() throws Exception {
        try (Launcher launcher = new LinuxLauncher();
                Child child = launcher.launch(
                        List.of("sh", "-c", "echo $$; exec sleep 100"),
                        folder,
                        Map.of("PATH", "/usr/bin:/bin"),
                        new Confinement(null, 0))) {
            StringBuilder said = new StringBuilder();
            child.await(30_000, (_, bytes) -> said.append(UTF_8.decode(bytes)));
            int pid = Integer.parseInt(said.toString().strip());

            launcher.suspendIfFrozenAt(System.nanoTime());
            for (int pauses = 0; !suspended(pid) && pauses < 3000; pauses++) {
                Thread.sleep(10);
            }
            assertThat(suspended(pid)).isTrue();

            launcher.resume();
            assertThat(suspended(pid)).isFalse();
        }
    }

    @Test
    void aSessionWhoseNumberWasReusedAfterTheAgentsDeathIsNotItsOwn() {
        try (Guardian guardian = new Guardian(new Spawner(), "1-a")) {
            Ledger ledger = guardian.ledger();
            long ticks = ProcessTable.entry(Descendants.SELF).orElseThrow().startTicks();
            ProcessTable.Entry older = new ProcessTable.Entry(77, 1, 77, 77, ticks, false);
            ledger.noteAlive();
            assertThat(ledger.vouchesFor(older)).isFalse();

            ledger.list(77, true);

            assertThat(ledger.vouchesFor(older)).isTrue();
            assertThat(ledger.vouchesFor(new ProcessTable.Entry(77, 1, 77, 77, ticks + 100 * 86_400, false)))
                    .isFalse();
        }
    }
}
