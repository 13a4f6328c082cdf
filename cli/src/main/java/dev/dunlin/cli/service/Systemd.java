package dev.dunlin.cli.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** @param user whether it is a unit of the user's own manager, and not of the system's */
public record Systemd(boolean user, Path userHome) implements Manager {
    @Override
    public Path folder() {
        Path config = Path.of(System.getenv().getOrDefault("XDG_CONFIG_HOME", ""));
        return user
                ? (config.isAbsolute() ? config : userHome.resolve(".config")).resolve("systemd/user")
                : Path.of("/etc/systemd/system");
    }

    private static String unit(String agent) {
        return "dunlin-agent-" + agent + ".service";
    }

    @Override
    public List<String> fileNames(String agent) {
        return List.of(unit(agent));
    }

    @Override
    public List<byte[]> contents(Service service, Path folder) {
        String environment = service.environment().entrySet().stream()
                .map(each -> "Environment=" + quote(each.getKey() + "=" + each.getValue()) + "\n")
                .collect(Collectors.joining());
        // The colon keeps systemd from reading $ in the arguments.
        String command = quote(":" + service.launcher())
                + service.arguments().stream().map(word -> " " + quote(word)).collect(Collectors.joining());
        return List.of("""
            # Written by 'dunlin agent install', which replaces it when it is run again.
            [Unit]
            Description=Dunlin agent %s
            %s# It gives up if the agent is turned away again and again, as after a revocation.
            StartLimitIntervalSec=1h
            StartLimitBurst=20

            [Service]
            Type=exec
            %sExecStart=%s
            Restart=on-failure
            RestartSec=30
            # The agent alone is signalled. It stops its tasks with their grace, and hands them back.
            KillMode=mixed
            TimeoutStopSec=5min
            # It makes a cgroup for each task with a memory limit, and outlives a task that is killed for passing one.
            Delegate=yes
            OOMPolicy=continue
            %s
            [Install]
            WantedBy=%s
            """.formatted(
                        service.agent(),
                        user ? "" : "Wants=network-online.target\nAfter=network-online.target\n",
                        environment,
                        command,
                        service.arguments().contains("--workstation") ? lowWeight() : "",
                        user ? "default.target" : "multi-user.target")
                .getBytes(UTF_8));
    }

    /** The kernel shares the CPU between cgroups before it looks at a task's priority. A weight counts among siblings. */
    private String lowWeight() {
        return "CPUWeight=5\n" + (user ? "" : "Slice=-.slice\n");
    }

    private static String quote(String word) {
        return '"' + word.replace("\\", "\\\\").replace("\"", "\\\"").replace("%", "%%") + '"';
    }

    private String scope() {
        return user ? "--user" : "--system";
    }

    @Override
    public List<Step> enable(String agent, Path file) {
        return List.of(
                Step.must("systemctl", scope(), "daemon-reload"),
                Step.must("systemctl", scope(), "enable", unit(agent)),
                Step.may("systemctl", scope(), "reset-failed", unit(agent)),
                Step.must("systemctl", scope(), "restart", unit(agent)));
    }

    @Override
    public List<Step> disable(String agent) {
        return List.of(Step.must("systemctl", scope(), "disable", "--now", unit(agent)));
    }

    @Override
    public String advice(Service service) {
        return (user
                        ? "It runs while you are logged in, or always after 'loginctl enable-linger'."
                        : "It starts with the machine.")
                + " Its log: journalctl " + scope() + " -u " + unit(service.agent());
    }
}
