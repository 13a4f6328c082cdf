package dev.dunlin.agent;

import dev.dunlin.agent.run.Jars;
import dev.dunlin.agent.run.Runners;
import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.wire.Blobs;
import dev.dunlin.protocol.wire.Http;
import dev.dunlin.protocol.wire.Link;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Puts the parts of an agent together. It dials the server, and dials again for as long as it runs. */
public final class Agent implements AutoCloseable {
    private final Runners runners;
    private final Foreman foreman;
    private final ServerSession session;
    private final Link link;

    public Agent(AgentSettings settings) {
        Jars jars = new Jars(new Blobs(settings.home().folder("cache")), new Http(settings.locator(), Duration.ZERO));
        runners = new Runners(settings.name(), settings.resources(), jars);
        foreman = new Foreman(runners);
        session = new ServerSession(settings, foreman);
        link = new Link(settings.locator(), Link.AGENT_PATH, session);
        link.start();
    }

    /** Completes if the server turns the agent away before it has ever joined, which trying again will not mend. */
    public CompletableFuture<DunlinException> refusal() {
        return session.refusal();
    }

    /** Stops what runs, with its grace, and hands all work back. */
    @Override
    public void close() {
        foreman.leave();
        link.close();
        runners.close();
    }
}
