package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.AgentState;
import dev.dunlin.api.AgentStatus;
import dev.dunlin.api.DunlinException;
import dev.dunlin.client.http.Api;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.ToAgent;
import dev.dunlin.protocol.wire.Dialer;
import dev.dunlin.protocol.wire.Endpoint;
import dev.dunlin.protocol.wire.Frames;
import dev.dunlin.protocol.wire.Http;
import dev.dunlin.protocol.wire.Link;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Many agents return at once, over TLS, to a server that was killed. {@code -Dstorm.agents} sets how many. */
class ReconnectStormTest {
    private static final int AGENTS = Integer.getInteger("storm.agents", 300);

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final List<LightAgent> agents = new ArrayList<>();
    private final ScheduledExecutorService heart = Executors.newSingleThreadScheduledExecutor();
    private volatile Endpoint endpoint;

    /** Has the real link, with its pauses and time limits, and runs nothing. */
    private final class LightAgent implements Link.Listener {
        private final Link link = new Link(new Dialer(() -> endpoint), Link.AGENT_PATH, this);
        private final AgentProfile profile;
        private final AtomicInteger welcomes = new AtomicInteger();
        private final AtomicInteger rebuffs = new AtomicInteger();
        private volatile Link.Sender socket;
        private volatile Future<?> beating = CompletableFuture.completedFuture(null);

        LightAgent(int number) {
            profile = new AgentProfile(
                    "a" + number, "first", Resources.of(1, 1L << 30, Map.of()), 0, 1, null, null, null);
        }

        @Override
        public void opened(Link.Sender sender) {
            socket = sender;
            send(List.of(new FromAgent.Hello(profile, Map.of(), List.of())));
        }

        private void send(List<FromAgent> messages) {
            socket.send(Frames.write(new FromAgent.Frame(0, true, messages)));
        }

        @Override
        public void received(byte[] frame) {
            for (ToAgent message : Frames.readToAgent(frame).messages()) {
                if (message instanceof ToAgent.Welcome welcome) {
                    welcomes.incrementAndGet();
                    beating = heart.scheduleAtFixedRate(
                            () -> send(List.of()), 0, welcome.heartbeatMillis(), TimeUnit.MILLISECONDS);
                } else if (!message.equals(new ToAgent.Restrain(null))) {
                    rebuffs.incrementAndGet();
                }
            }
        }

        @Override
        public void broken(DunlinException reason) {
            beating.cancel(false);
        }
    }

    @AfterEach
    void leave() {
        agents.forEach(agent -> agent.link.close());
        heart.shutdownNow();
    }

    @Test
    @Tag("long")
    void theApiKeepsAnsweringAndNoAgentIsLost() {
        Running first = sandbox.server("--tls");
        endpoint = sandbox.endpoint();
        for (int number = 0; number < AGENTS; number++) {
            agents.add(new LightAgent(number));
            agents.getLast().link.start();
        }
        Sandbox.await(() -> agents.stream().allMatch(agent -> agent.welcomes.get() > 0));

        first.kill();
        agents.forEach(agent -> agent.welcomes.set(0));
        Running second = sandbox.server("--tls");
        endpoint = sandbox.endpoint();

        long began = System.nanoTime();
        LongSummaryStatistics answers = new LongSummaryStatistics();
        Api impatient = new Api(new Http(new Dialer(() -> endpoint), Duration.ZERO));
        Sandbox.await(() -> {
            long asked = System.nanoTime();
            List<AgentStatus> seen = impatient.agents();
            answers.accept((System.nanoTime() - asked) / 1_000_000);
            assertThat(seen).hasSize(AGENTS).noneMatch(agent -> agent.state() == AgentState.LOST);
            Thread.sleep(200);
            return seen.stream().allMatch(agent -> agent.state() == AgentState.AVAILABLE);
        });
        System.out.printf(
                "%d agents were back after %.1f s. Listing them took %.0f ms on average, and at most %d ms.%n",
                AGENTS, (System.nanoTime() - began) / 1e9, answers.getAverage(), answers.getMax());

        Sandbox.await(() -> agents.stream().allMatch(agent -> agent.welcomes.get() > 0));
        assertThat(agents).allMatch(agent -> agent.rebuffs.get() == 0);
        assertThat(second.err()).doesNotContain("ERROR");
    }
}
