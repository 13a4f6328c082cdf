package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Cause;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.RemoteCallable;
import dev.dunlin.api.TaskState;
import dev.dunlin.api.TaskStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An agent that was started as root, with tasks of several users. */
class AccountsTest {
    @RegisterExtension
    static final SharedPool POOL = new SharedPool();

    private final Sandbox sandbox = POOL.sandbox();

    @BeforeAll
    static void needRoot() {
        Root.require("separate accounts");
    }

    private static Options.Builder as(String user) {
        return as(user, "a");
    }

    private static Options.Builder as(String user, String agent) {
        return Options.builder().user(user).on(agent);
    }

    private String output(Options.Builder options, String script) {
        String job = sandbox.submit(JobSpec.shell(script), options);
        assertThat(sandbox.finished(job)).allMatch(task -> task.state() == TaskState.SUCCEEDED);
        return sandbox.output(job, sandbox.finished(job).getFirst().task()).strip();
    }

    private String launchFailure(String directory, String program) {
        Options options = as("first").directory(directory).build();
        long job =
                sandbox.api().submit(JobSpec.command(program).options(options)).id();
        TaskStatus task = sandbox.finished(Long.toString(job)).getFirst();
        assertThat(task.cause()).isEqualTo(Cause.LAUNCH);
        return task.message();
    }

    @Test
    void eachUserHasOneNumberOnAllAgentsAndTheOwnerIsRoot() {
        sandbox.agent("b", "--account", "mapped=nobody");
        String first = output(as("first"), "id -u");

        assertThat(Long.parseLong(first)).isGreaterThanOrEqualTo(0x7000_0000);
        assertThat(output(as("first", "b"), "id -u")).isEqualTo(first);
        assertThat(output(as("second", "b"), "id -u")).isNotEqualTo(first);
        assertThat(output(as("mapped", "b"), "id -un")).isEqualTo("nobody");
        assertThat(output(Options.builder(), "id -u")).isEqualTo("0");
    }

    @Test
    void aTaskHasNoPrivilegesAndExactlyItsEnvironment() {
        String value = "a  'b' \"c\" ${V1} \\n\n#";
        assertThat(output(
                        as("first"),
                        "[ \"$(id -G)\" = \"$(id -u)\" ] && umask && grep -E 'NoNewPrivs|CapEff' /proc/self/status"))
                .matches("0077\nCapEff:\\s0+\nNoNewPrivs:\\s1");
        assertThat(output(as("first").env("ODD", value), "printf %s \"$ODD\" \"$V1\""))
                .isEqualTo(value);
        // The loader names each program that it starts under this variable, so none that ran as root may be there.
        assertThat(output(
                        as("first").env("LD_DEBUG", "libs").env("LD_DEBUG_OUTPUT", sandbox.work() + "/loader"),
                        "stat -c %u loader.* | sort -u"))
                .isEqualTo(output(as("first"), "id -u"));
    }

    @Test
    void aTaskCanReadNeitherTheCredentialNorAnotherUsersWork() {
        List<String> files = new ArrayList<>(
                output(as("first"), "for f in ~/own $TMPDIR/own $PWD/own; do echo x > $f; echo $f; done")
                        .lines()
                        .toList());
        files.add(sandbox.home().resolve("token").toString());

        assertThat(files)
                .hasSize(4)
                .allSatisfy(file -> assertThat(Path.of(file)).isNotEmptyFile());
        assertThat(output(
                                as("second"),
                                "for f in " + String.join(" ", files)
                                        + " /proc/$PPID/environ; do cat $f 2>&1; done; true")
                        .lines())
                .hasSize(5)
                .allMatch(line -> line.endsWith("Permission denied"));
    }

    @Test
    void programsAndDirectoriesAreLookedUpWithTheAccountsRights() throws IOException {
        Path closed =
                Files.createDirectories(sandbox.work().resolve("closed/inner")).getParent();
        Files.setPosixFilePermissions(closed, PosixFilePermissions.fromString("rwx------"));
        sandbox.writeProgram("roots", "#!/bin/sh\n");
        Path hidden = sandbox.writeProgram("closed/hidden", "#!/secret\n");
        String work = sandbox.work().toString();

        assertThat(launchFailure(closed.toString(), "true"))
                .contains(closed + " may not be entered by the account of first");
        assertThat(launchFailure(closed + "/inner", "true")).contains("because " + closed + " is closed");
        assertThat(launchFailure(work, "./roots")).contains("not executable by the account of first");
        assertThat(launchFailure(work, hidden.toString()))
                .contains("may not be reached")
                .doesNotContain("secret");
        assertThat(output(Options.builder().on("a"), "./roots && echo fine")).isEqualTo("fine");
    }

    @Test
    void javaTasksRunInTheirUsersOwnWorkers() throws Exception {
        RemoteCallable<String> whoAmI = () -> {
            Path file = Files.createTempFile("own", null);
            return Files.getAttribute(file, "unix:uid") + " " + file.getParent();
        };
        for (String user : List.of("first", "second")) {
            assertThat(POOL.with(as(user).directory(sandbox.work().toString()))
                            .submit(whoAmI)
                            .get())
                    .isEqualTo(output(as(user), "echo $(id -u) $TMPDIR"));
        }
    }

    @Test
    void anAgentThatNamesUsersRunsNoOthers() {
        sandbox.agent("narrow", "--allow-user", "first");
        String refused = sandbox.submit(JobSpec.command("true"), as("second", "narrow"));

        assertThat(output(as("first", "narrow"), "id -u")).isNotEqualTo("0");
        assertThat(sandbox.json("explain", refused).get("verdict").asString()).isEqualTo("impossible");
    }

    @Test
    void badOptionsAreRefusedAndRootIsNeverSharedForWantOfAccounts() {
        assertThat(sandbox.run("agent", "--account", "first").exited(2).err()).contains("USER=LOGIN");
        assertThat(sandbox.run("agent", "--account", "first=no-such-login")
                        .exited(2)
                        .err())
                .contains("no account 'no-such-login'");
        assertThat(sandbox.start(Sandbox.PORTABLE, Sandbox.dunlin("agent", "--allow-user", "first"))
                        .exited(2)
                        .err())
                .contains("cannot run tasks under other accounts");
    }
}
