package dev.dunlin.cli;

import dev.dunlin.agent.Agent;
import dev.dunlin.agent.AgentSettings;
import dev.dunlin.agent.facts.Traits;
import dev.dunlin.client.Dunlin;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.wire.Home;
import dev.dunlin.server.Exposure;
import dev.dunlin.server.Server;
import dev.dunlin.server.ServerSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Uses the common paths once, so that the build can record the classes that they load. With that cache, the JVM starts
 * a command several times faster. Run it with a throw-away {@code DUNLIN_HOME}.
 */
final class Training {
    private static final int DEADLINE_SECONDS = 120;

    private Training() {}

    public static void main(String[] args) throws IOException {
        // The cache is optional, so a training that stalls must not stall the build.
        CompletableFuture.delayedExecutor(DEADLINE_SECONDS, TimeUnit.SECONDS)
                .execute(() -> Runtime.getRuntime().halt(1));
        Logging.configure(false);
        Home home = Home.fromEnvironment();
        String table = Files.writeString(home.folder("training").resolve("table.csv"), "word\none\ntwo\n")
                .toString();
        Main.execute("run", "--each-line", table, "--", "echo", "{}");
        Main.execute("run", "--unordered", "--each-row", table, "--shell", "--", "echo {word} >&2; exit 1");
        Main.execute("run", "--time-limit", "1m", "--memory", "16M", "--", "sleep", "0.1");
        Main.execute("retry", "2");
        try (Server _ = Server.tryStart(new ServerSettings(
                                home,
                                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                                ServerSettings.DEFAULT_LEASE,
                                false,
                                null,
                                Exposure.DEFAULT))
                        .orElseThrow();
                Agent _ = new Agent(new AgentSettings(
                        "training", Resources.of(2, 1L << 30, Map.of()), Traits.NONE, home, home::server, 0))) {
            Main.execute("submit", "--array", "1-20", "--", "true");
            Main.execute(
                    "submit",
                    "--require",
                    "agent.memory >= 1M && agent.name != ''",
                    "--prefer",
                    "agent.cpus * 2",
                    "true");
            Main.execute("submit", "--require", "has(agent.site) && agent.tags.exists(tag, tag == 'x')", "true");
            Stream.of(
                            "wait 4",
                            "wait 5",
                            "explain 6",
                            "predict 3 --cpus 1,2",
                            "update 6 --priority 1",
                            "rules",
                            "shares",
                            "resources",
                            "policy",
                            "agents training",
                            "jobs",
                            "jobs --json",
                            "status 2",
                            "status 4 --json",
                            "tasks 2",
                            "tasks 4 --json",
                            "logs 1",
                            "logs 1 1",
                            "cancel 4",
                            "agents",
                            "agents --json",
                            "classpath",
                            "server --help",
                            "agent --help")
                    .forEach(line -> Main.execute(line.split(" ", -1)));
            Main.execute("run", "--param", "n=0.01,0.04,0.02,0.08", "--", "sleep", "{n}");
            runFunctions();
        }
        System.exit(0);
    }

    private static void runFunctions() {
        try (Dunlin dunlin = Dunlin.connect()) {
            dunlin.map(IntStream.range(0, 1000).boxed().toList(), number -> number + 1)
                    .join();
            dunlin.submit(() -> "trained").join();
        }
    }
}
