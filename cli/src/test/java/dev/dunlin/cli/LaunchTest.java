package dev.dunlin.cli;

import static dev.dunlin.cli.Sandbox.GATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Cause;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.TaskState;
import dev.dunlin.api.TaskStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a process starts with, and what is said if it cannot start. */
class LaunchTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void badLaunchNamesThePathTheAgentAndTheCause() throws IOException {
        checkBadLaunches(Map.of());
    }

    @Test
    @Tag("long")
    void portableLauncherExplainsBadLaunchesToo() throws IOException {
        checkBadLaunches(Sandbox.PORTABLE);
    }

    private void checkBadLaunches(Map<String, String> agentEnvironment) throws IOException {
        sandbox.server();
        sandbox.agent(agentEnvironment, "lab", "--cpus", "2");
        Path work = sandbox.work();
        sandbox.writeProgram("crlf", "#!/bin/sh\r\necho hello\r\n");
        sandbox.writeProgram("env-crlf", "#!/usr/bin/env sh\r\necho hello\r\n");
        sandbox.writeProgram("orphan", "#!" + work + "/absent\n");
        sandbox.write("plain", "echo hello\n");
        sandbox.writeProgram("bare", "echo hello\n");
        String job = sandbox.submit(
                "--param", "program=no-such-program,./missing,./crlf,./env-crlf,./orphan,./plain,./bare", "{program}");
        Options elsewhere = Options.builder().directory(work + "/gone").build();
        long homeless =
                sandbox.api().submit(JobSpec.command("true").options(elsewhere)).id();

        List<TaskStatus> tasks = new ArrayList<>(sandbox.finished(job));
        assertThat(tasks.removeLast().state()).isEqualTo(TaskState.SUCCEEDED);
        tasks.addAll(sandbox.finished(Long.toString(homeless)));

        assertThat(tasks)
                .zipSatisfy(
                        List.of(
                                "no program 'no-such-program' is in the PATH",
                                work + "/missing does not exist",
                                work + "/crlf has Windows (CRLF) line ends",
                                work + "/env-crlf has Windows (CRLF) line ends",
                                work + "/orphan needs " + work + "/absent",
                                work + "/plain is not executable",
                                "directory " + work + "/gone does not exist"),
                        (task, reason) -> {
                            assertThat(task.message()).contains("agent lab", reason);
                            assertThat(task.cause()).isEqualTo(Cause.LAUNCH);
                        });
        assertThat(sandbox.run("status", job).succeeded().out()).contains("agent lab", work + "/missing");
    }

    @Test
    @Tag("long")
    void fewDescriptorsSlowTheAgentDownAndFailNoTask() throws IOException {
        checkFewDescriptors("", 5000);
    }

    @Test
    void portableLauncherCopesWithFewDescriptors() throws IOException {
        checkFewDescriptors(Sandbox.PORTABLE.get("DUNLIN_JAVA_OPTS"), 300);
    }

    private void checkFewDescriptors(String javaOptions, int tasks) throws IOException {
        sandbox.server();
        List<String> command = new ArrayList<>(List.of("sh", "-c", "ulimit -n 160 && exec \"$@\"", "sh"));
        command.addAll(Sandbox.dunlin("agent", "--cpus", "200"));
        Running agent =
                sandbox.start(Map.of("DUNLIN_JAVA_OPTS", javaOptions), command).awaitErr("Joined");
        String job = sandbox.submit("--array", "1-" + tasks, "--shell", GATE + "; echo {index} >> ran");

        agent.awaitErr("limit on open files is low");
        sandbox.write("go", "");

        assertThat(sandbox.finished(job))
                .hasSize(tasks)
                .allMatch(task -> task.state() == TaskState.SUCCEEDED && task.attempts() == 1);
        assertThat(sandbox.counts(job).succeeded()).isEqualTo(tasks);
        assertThat(sandbox.lines("ran")).hasSize(tasks).doesNotHaveDuplicates();
    }

    @Test
    void argumentsAndValuesArriveExactly() throws IOException {
        sandbox.server();
        sandbox.agent("a", "--cpus", "2");
        List<String> values = List.of(
                "two  words",
                "it's",
                "\"quoted\"",
                "$HOME",
                "$(touch x)",
                "`touch x`",
                "a; touch x",
                "one\ntwo\n",
                "back\\slash",
                "*",
                "{v}",
                "-n",
                "@file",
                "żółw 🐦",
                "");
        String param = "v=" + String.join(",", values);

        Running plain = sandbox.start(
                "run", "--param", param, "--", "printf", "[%s]", "{v}", "a {v}", "${HOME} '{print $1}';\n", "");
        Running shell = sandbox.start("run", "--param", param, "--shell", "printf '[%s]' {v} \"a {v}\" 'b {v}'");

        assertThat(plain.succeeded().out())
                .isEqualTo(values.stream()
                        .map(v -> "[" + v + "][a " + v + "][${HOME} '{print $1}';\n][]")
                        .collect(Collectors.joining()));
        assertThat(shell.succeeded().out())
                .isEqualTo(values.stream()
                        .map(v -> "[" + v + "][a " + v + "][b " + v + "]")
                        .collect(Collectors.joining()));
        assertThat(sandbox.work()).isEmptyDirectory();
    }

    @Test
    void environmentIsASmallDefaultAndWhatWasAskedFor() {
        sandbox.server();
        String path = System.getenv("PATH");
        sandbox.agent(
                Map.of(
                        "HOME",
                        "/agent",
                        "PATH",
                        path + ":/agent",
                        "SECRET",
                        "agent",
                        "DUNLIN_TOKEN",
                        sandbox.endpoint().token()),
                "lab");

        Running run = sandbox.start(
                Map.of("HOME", "/client", "PATH", path + ":/client", "PASSED", "on", "KEPT", "back"),
                Sandbox.dunlin("run", "--array", "7", "--env", "PASSED", "--env", "SET=a=b c", "env", "-0"));

        List<String> variables = List.of(run.succeeded().out().split("\0"));
        assertThat(variables)
                .contains("HOME=/agent", "PATH=" + path + ":/agent", "PWD=" + sandbox.work(), "PASSED=on", "SET=a=b c")
                .contains("DUNLIN_JOB=1", "DUNLIN_TASK=7", "DUNLIN_ATTEMPT=1", "DUNLIN_AGENT=lab", "DUNLIN_CPUS=1")
                .allMatch(variable -> variable.matches("(HOME|PATH|PWD|USER|LOGNAME|LANG|TZ|TMPDIR|TEMP|PASSED|SET"
                        + "|CUDA_VISIBLE_DEVICES|DUNLIN_(JOB|TASK|ATTEMPT|AGENT|CPUS|PROCESS|VALUES))=.*"));
    }
}
