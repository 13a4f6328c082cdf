package dev.dunlin.cli.service;

import static dev.dunlin.cli.service.Service.xml;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import dev.dunlin.cli.Main;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A scheduled task of Windows, which runs from the user's logon. A service proper would need a native wrapper, and could
 * not see whether the desktop is in use. There is no launcher script there, so the task runs Java itself.
 *
 * @param folder which only keeps the files, since the scheduler takes a copy of the task
 */
public record TaskScheduler(Path folder) implements Manager {
    private static String task(String agent) {
        return "dunlin-agent-" + agent;
    }

    @Override
    public List<String> fileNames(String agent) {
        return List.of(task(agent) + ".xml", task(agent) + ".args");
    }

    /** A task has no environment of its own, and its arguments are searched for %NAME%. So Java reads all from a file. */
    @Override
    public List<byte[]> contents(Service service, Path into) {
        Stream<String> java = Stream.of(
                "-cp",
                System.getProperty("java.class.path"),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Xms64m",
                "-Ddunlin.home=" + service.home(),
                Main.class.getName());
        String arguments = Stream.concat(java, service.arguments().stream())
                .map(word -> '"' + word.replace("\\", "\\\\").replace("\"", "\\\"") + "\"\n")
                .collect(Collectors.joining());
        String task = """
            \uFEFF<?xml version="1.0" encoding="UTF-16"?>
            <Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
              <Triggers><LogonTrigger><UserId>%1$s</UserId></LogonTrigger></Triggers>
              <Principals>
                <Principal id="Owner"><UserId>%1$s</UserId><LogonType>InteractiveToken</LogonType></Principal>
              </Principals>
              <Settings>
                <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
                <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
                <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
                <RestartOnFailure><Interval>PT1M</Interval><Count>20</Count></RestartOnFailure>
              </Settings>
              <Actions Context="Owner">
                <Exec><Command>"%2$s"</Command><Arguments>"@%3$s"</Arguments></Exec>
              </Actions>
            </Task>
            """.formatted(
                xml(System.getProperty("user.name")),
                xml(Path.of(System.getProperty("java.home"), "bin", "javaw.exe").toString()),
                xml(into.resolve(fileNames(service.agent()).getLast()).toString()));
        return List.of(
                task.getBytes(UTF_16LE), arguments.getBytes(Charset.forName(System.getProperty("native.encoding"))));
    }

    @Override
    public List<Step> enable(String agent, Path file) {
        return List.of(
                disable(agent).getFirst(),
                Step.must("schtasks", "/Create", "/F", "/TN", task(agent), "/XML", file.toString()),
                Step.must("schtasks", "/Run", "/TN", task(agent)));
    }

    @Override
    public List<Step> disable(String agent) {
        return List.of(
                Step.may("schtasks", "/End", "/TN", task(agent)),
                Step.must("schtasks", "/Delete", "/F", "/TN", task(agent)));
    }

    @Override
    public String advice(Service service) {
        return "It runs while you are logged in. Its log: dunlin agents log " + service.agent();
    }
}
