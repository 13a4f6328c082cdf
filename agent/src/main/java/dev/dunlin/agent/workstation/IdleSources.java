package dev.dunlin.agent.workstation;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.protocol.Spelling;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Finds idle sources by name, and knows which ones a system needs. */
final class IdleSources {
    private static final List<String> NAMES = List.of("x11", "logind", "terminals", "windows", "macos");

    private IdleSources() {}

    /** Under Wayland, or through ssh, the X server does not see this machine's keyboard. */
    static List<String> usual(String system, Map<String, String> environment) {
        if (system.startsWith("Windows")) {
            return List.of("windows");
        }
        if (system.startsWith("Mac")) {
            return List.of("macos");
        }
        boolean x11 = X11Idle.isLocal(environment.getOrDefault("DISPLAY", ""))
                && !environment.containsKey("WAYLAND_DISPLAY")
                && !"wayland".equals(environment.get("XDG_SESSION_TYPE"));
        return List.of(x11 ? "x11" : "logind", "terminals");
    }

    /** @param source a name, or {@code x11=DISPLAY}, or {@code terminals=PATH} */
    static IdleSource open(String source) {
        String[] parts = source.split("=", 2);
        String where = parts.length == 1 ? null : parts[1];
        if (where != null && (where.isEmpty() || parts[0].matches("logind|windows|macos"))) {
            throw badInput("Write the idle source '" + source + "' as '" + parts[0] + "'.");
        }
        return switch (parts[0]) {
            case "x11" ->
                new X11Idle(
                        where != null ? where : requireNonNullElse(System.getenv("DISPLAY"), ""),
                        Path.of(requireNonNullElse(
                                System.getenv("XAUTHORITY"), System.getProperty("user.home") + "/.Xauthority")));
            case "logind" -> new LogindIdle();
            case "terminals" -> TerminalIdle.at(Path.of(requireNonNullElse(where, "/dev")));
            case "windows" -> Windows::idleMillis;
            case "macos" -> MacOs::idleMillis;
            default ->
                throw badInput("There is no idle source '" + parts[0] + "'." + Spelling.hint(parts[0], NAMES)
                        + " There are: " + String.join(", ", NAMES) + ".");
        };
    }
}
