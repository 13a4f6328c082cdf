package dev.dunlin.cli.service;

import static dev.dunlin.cli.service.Service.xml;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.security.auth.module.UnixSystem;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** @param user whether it is an agent of the user's session, and not a daemon of the system */
public record Launchd(boolean user, Path userHome) implements Manager {
    @Override
    public Path folder() {
        return user ? userHome.resolve("Library/LaunchAgents") : Path.of("/Library/LaunchDaemons");
    }

    private static String label(String agent) {
        return "dev.dunlin.agent." + agent;
    }

    private static Path log(Service service) {
        return service.home().resolve("agent-" + service.agent() + ".log");
    }

    @Override
    public List<String> fileNames(String agent) {
        return List.of(label(agent) + ".plist");
    }

    @Override
    public List<byte[]> contents(Service service, Path folder) {
        return List.of("""
            <?xml version="1.0" encoding="UTF-8"?>
            <!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
            <plist version="1.0">
            <dict>
              <key>Label</key><string>%s</string>
              <key>ProgramArguments</key>
              <array>
            %s  </array>
              <key>EnvironmentVariables</key>
              <dict>
            %s  </dict>
              <key>RunAtLoad</key><true/>
              <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
              <key>ThrottleInterval</key><integer>30</integer>
              <key>ExitTimeOut</key><integer>300</integer>
              <key>StandardErrorPath</key><string>%s</string>
            </dict>
            </plist>
            """.formatted(
                        label(service.agent()),
                        service.command().stream()
                                .map(word -> "    <string>" + xml(word) + "</string>\n")
                                .collect(Collectors.joining()),
                        service.environment().entrySet().stream()
                                .map(each -> "    <key>" + each.getKey() + "</key><string>" + xml(each.getValue())
                                        + "</string>\n")
                                .collect(Collectors.joining()),
                        xml(log(service).toString()))
                .getBytes(UTF_8));
    }

    private String domain() {
        return user ? "gui/" + new UnixSystem().getUid() : "system";
    }

    @Override
    public List<Step> enable(String agent, Path file) {
        return List.of(disable(agent).getFirst(), Step.must("launchctl", "bootstrap", domain(), file.toString()));
    }

    @Override
    public List<Step> disable(String agent) {
        return List.of(Step.may("launchctl", "bootout", domain() + "/" + label(agent)));
    }

    @Override
    public String advice(Service service) {
        return (user ? "It runs while you are logged in." : "It starts with the machine.") + " Its log: "
                + log(service);
    }
}
