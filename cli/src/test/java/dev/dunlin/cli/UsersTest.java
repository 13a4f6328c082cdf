package dev.dunlin.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.AgentState;
import dev.dunlin.api.Credential;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Logging in and joining, with real processes. */
class UsersTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Running in(String home, String... arguments) {
        return sandbox.run(homeAt(home), arguments);
    }

    private Running startIn(String home, String... arguments) {
        return sandbox.start(homeAt(home), Sandbox.dunlin(arguments));
    }

    private Map<String, String> homeAt(String folder) {
        return Map.of("DUNLIN_HOME", sandbox.work().resolve(folder).toString());
    }

    private static Running typing(Running command, String text) throws IOException {
        try (OutputStream input = command.process().getOutputStream()) {
            input.write(text.getBytes(UTF_8));
        }
        return command;
    }

    private String permissions(String file) throws IOException {
        return PosixFilePermissions.toString(
                Files.getPosixFilePermissions(sandbox.work().resolve(file)));
    }

    @Test
    @Tag("long")
    void aUserLogsInBringsAnAgentAndLogsOut() throws IOException {
        Running server = sandbox.server();
        String address = sandbox.endpoint().address().toString();
        typing(sandbox.start("users", "add", "ann"), "correct horse\n").succeeded();
        assertThat(typing(startIn("ann", "login", "ann", "--server", address), "wrong\n")
                        .exited(3)
                        .err())
                .contains("is wrong");
        typing(startIn("ann", "login", "ann", "--server", address), "correct horse\n")
                .succeeded();
        assertThat(permissions("ann/login")).isEqualTo("rw-------");
        assertThat(in("ann", "users").exited(3).err()).contains("Only administrators");

        List<String> line = List.of(in("ann", "agents", "invite", "--group", "lab")
                .succeeded()
                .out()
                .strip()
                .replace("'", "")
                .split(" ", -1));
        String secret = line.getLast();
        Running agent = startIn(
                        "node",
                        Stream.concat(line.stream().skip(1), Stream.of("--name", "first"))
                                .toArray(String[]::new))
                .awaitErr("Joined");
        assertThat(agent.process().info().commandLine().orElseThrow())
                .contains("--join")
                .doesNotContain(secret);
        assertThat(permissions("node/credentials/first")).isEqualTo("rw-------");
        assertThat(in("ann", "run", "--require", "agent.group == 'lab'", "env")
                        .succeeded()
                        .out())
                .contains("DUNLIN_AGENT=first")
                .doesNotContain(secret);

        agent.process().destroy();
        agent.await();
        Running again = startIn("node", "agent").awaitErr("Joined the pool as first");
        sandbox.run("groups", "allow", "lab", "ann").succeeded();
        assertThat(sandbox.run("groups").succeeded().out()).containsPattern("lab +ann");
        assertThat(in("ann", "tokens").succeeded().out())
                .contains("login", "invitation", "first")
                .doesNotContain(secret);
        in("ann", "agents", "revoke", "first").succeeded();
        Sandbox.await(() -> sandbox.api().agents().getFirst().state() == AgentState.UNREACHABLE);
        again.kill();
        assertThat(in("node", "agent").exited(3).err()).contains("revoked");

        in("ann", "logout").succeeded();
        assertThat(sandbox.work().resolve("ann/login")).doesNotExist();
        assertThat(sandbox.api().accounts().credentials())
                .map(Credential::kind)
                .containsExactly(Credential.Kind.INVITATION);
        assertThat(sandbox.run("audit").succeeded().out())
                .contains("POST /api/join", "DELETE /api/agents/first/credential", "POST /api/logout");
        assertThat(server.err() + agent.err()).doesNotContain(secret, "correct horse");
    }

    @Test
    void aServerWithTlsLeavesTheLineForJoiningOutOfItsLog() throws IOException {
        Running server =
                sandbox.server("--tls").awaitErr(sandbox.home().resolve("join").toString());
        String line = Files.readString(sandbox.home().resolve("join")).strip();

        assertThat(permissions("../home/join")).isEqualTo("rw-------");
        assertThat(server.err()).doesNotContain(line.substring(line.lastIndexOf(' ') + 1));
        sandbox.start(
                        Map.of(
                                "DUNLIN_HOME",
                                sandbox.work().resolve("node").toString(),
                                "PATH",
                                Sandbox.ROOT + ":" + System.getenv("PATH")),
                        List.of("sh", "-c", "exec " + line))
                .awaitErr("Joined");
    }
}
