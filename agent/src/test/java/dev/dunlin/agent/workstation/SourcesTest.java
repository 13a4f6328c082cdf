package dev.dunlin.agent.workstation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.dunlin.agent.process.CpuTime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourcesTest {
    @TempDir
    Path folder;

    @Test
    void anXServerCountsOnlyWhereItSeesTheKeyboard() {
        assertThat(IdleSources.usual("Linux", Map.of("DISPLAY", ":0"))).containsExactly("x11", "terminals");
        assertThat(Stream.of(
                        Map.<String, String>of(),
                        Map.of("DISPLAY", "localhost:10.0"),
                        Map.of("DISPLAY", ":0", "WAYLAND_DISPLAY", "wayland-0")))
                .allSatisfy(environment ->
                        assertThat(IdleSources.usual("Linux", environment)).containsExactly("logind", "terminals"));
        assertThat(IdleSources.usual("Windows 11", Map.of())).containsExactly("windows");
        assertThat(IdleSources.usual("Mac OS X", Map.of("DISPLAY", ":0"))).containsExactly("macos");
    }

    @Test
    void aMistakeInASourceIsNamed() {
        Map.of("terminal", "Did you mean 'terminals'", "logind=seat1", "as 'logind'", "x11=far:0", "of this machine")
                .forEach((source, hint) ->
                        assertThatThrownBy(() -> IdleSources.open(source)).hasMessageContaining(hint));
    }

    @Test
    void anotherSystemsSourceSaysWhatIsMissing() {
        assumeTrue(System.getProperty("os.name").equals("Linux"));
        assertThatThrownBy(IdleSources.open("windows")::idleMillis)
                .isInstanceOf(IOException.class)
                .hasMessageContaining("kernel32");
        assertThatThrownBy(IdleSources.open("macos")::idleMillis)
                .isInstanceOf(IOException.class)
                .hasMessageContaining("IOKit");
    }

    private void device(String name, Duration idle) throws IOException {
        Files.setAttribute(
                Files.createFile(folder.resolve(name)),
                "lastAccessTime",
                FileTime.from(Instant.now().minus(idle)));
    }

    @Test
    void theTerminalThatWasUsedLastCounts() throws IOException {
        Files.createDirectory(folder.resolve("pts"));
        device("tty1", Duration.ofHours(3));
        for (String noTerminal : List.of("tty", "ttyS0", "pts/ptmx")) {
            device(noTerminal, Duration.ZERO);
        }
        IdleSource terminals = TerminalIdle.at(folder);
        assertThat(Duration.ofMillis(terminals.idleMillis()).toHours()).isEqualTo(3);
        device("pts/12", Duration.ofHours(1));
        assertThat(Duration.ofMillis(terminals.idleMillis()).toHours()).isEqualTo(1);
    }

    private void supply(String name, Map<String, String> attributes) throws IOException {
        Path supply = Files.createDirectories(folder.resolve(name));
        for (Map.Entry<String, String> attribute : attributes.entrySet()) {
            Files.writeString(supply.resolve(attribute.getKey()), attribute.getValue() + "\n");
        }
    }

    @Test
    void onlyTheMachinesOwnBatteryCountsAndOnlyOffTheMains() throws IOException {
        assertThat(PowerSupplies.onBattery(folder.resolve("none"))).isFalse();
        supply("mouse", Map.of("type", "Battery", "scope", "Device", "status", "Discharging", "online", "1"));
        assertThat(PowerSupplies.onBattery(folder)).isFalse();
        supply("BAT0", Map.of("type", "Battery", "status", "Discharging"));
        supply("AC", Map.of("type", "Mains", "online", "0"));
        assertThat(PowerSupplies.onBattery(folder)).isTrue();
        supply("AC", Map.of("online", "1"));
        assertThat(PowerSupplies.onBattery(folder)).isFalse();
    }

    @Test
    void theCpuTimeOfAChildThatHasEndedIsTheAgentsOwn() throws IOException {
        assumeTrue(System.getProperty("os.name").equals("Linux"));
        Process parent = new ProcessBuilder(
                        "sh", "-c", "(ulimit -t 1; while :; do :; done) 2>/dev/null; echo; read -r _")
                .start();
        try {
            assertThat(parent.getInputStream().read()).isEqualTo('\n');
            assertThat(CpuTime.withChildren(parent.toHandle())).isBetween(0.8, 2.0);
        } finally {
            parent.destroyForcibly();
        }
    }
}
