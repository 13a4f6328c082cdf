package dev.dunlin.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.agent.facts.Traits;
import dev.dunlin.agent.files.FileSettings;
import dev.dunlin.agent.run.Jars;
import dev.dunlin.agent.run.Runners;
import dev.dunlin.agent.run.Supplies;
import dev.dunlin.agent.run.ValueFiles;
import dev.dunlin.agent.run.Workspaces;
import dev.dunlin.api.Attempt;
import dev.dunlin.api.Channel;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.ToAgent;
import dev.dunlin.protocol.wire.Blobs;
import dev.dunlin.protocol.wire.Dialer;
import dev.dunlin.protocol.wire.Endpoint;
import dev.dunlin.protocol.wire.Frames;
import dev.dunlin.protocol.wire.Home;
import dev.dunlin.protocol.wire.Http;
import dev.dunlin.protocol.wire.Link;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The test plays the server. */
class ForemanTest implements Link.Sender {
    private final BlockingQueue<FromAgent> heard = new LinkedBlockingQueue<>();

    @TempDir
    Path folder;

    @Test
    void openSlotRunsItsNextTaskByTheNewDefinition() throws Exception {
        Supplier<Endpoint> nowhere = () -> {
            throw new IllegalStateException("nothing is fetched");
        };
        Http http = new Http(new Dialer(nowhere), Duration.ZERO);
        AgentSettings settings = new AgentSettings(
                "a",
                Resources.of(1, 1L << 30, Map.of()),
                new Traits(Map.of(), List.of(), null, null),
                new Home(folder),
                nowhere,
                1);
        try (Runners runners = new Runners(
                "a",
                settings.resources(),
                new Jars(new Blobs(folder), http),
                new Supplies(
                        http,
                        nowhere,
                        new ValueFiles(folder),
                        new Workspaces(folder, FileSettings.DEFAULT, http, _ -> {})),
                settings.tenants())) {
            Foreman foreman = new Foreman(settings, runners, new ServerSession(settings), new Logbook(), null, _ -> {});
            try {
                foreman.opened(this);
                tell(foreman, new ToAgent.Welcome(5000, 60_000));
                tell(foreman, define("old"));
                tell(foreman, new ToAgent.Assign(1, 1, new int[] {1, 2}, new int[] {1, 1}, List.of(), List.of()));
                next(FromAgent.Started.class);

                tell(foreman, define("new"));
                Files.createFile(folder.resolve("go"));

                List<Attempt> ended = new ArrayList<>();
                while (ended.size() < 2) {
                    ended.addAll(next(FromAgent.Ended.class).attempts());
                }
                assertThat(ended)
                        .map(attempt ->
                                new String(attempt.output(Channel.STDOUT).tail(), UTF_8))
                        .containsExactly("old", "new");
            } finally {
                foreman.broken(DunlinException.badInput("The test is over."));
                foreman.leave();
            }
        }
    }

    private ToAgent.Define define(String word) {
        return new ToAgent.Define(
                1,
                JobSpec.shell("until [ -e go ]; do sleep 0.02; done; printf " + word)
                        .options(Options.builder()
                                .user("ann")
                                .directory(folder.toString())
                                .build()));
    }

    private static void tell(Foreman foreman, ToAgent message) {
        foreman.received(Frames.write(new ToAgent.Frame(0, List.of(message))));
    }

    private <T> T next(Class<T> type) throws InterruptedException {
        FromAgent message = heard.take();
        return type.isInstance(message) ? type.cast(message) : next(type);
    }

    @Override
    public void send(byte[] frame) {
        heard.addAll(Frames.readFromAgent(frame).messages());
    }

    @Override
    public void disconnect() {}

    @Override
    public void expectFramesWithin(Duration silence) {}
}
