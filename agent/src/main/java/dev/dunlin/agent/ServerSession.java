package dev.dunlin.agent;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.ToAgent;
import dev.dunlin.protocol.wire.Frames;
import dev.dunlin.protocol.wire.Link;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The agent's side of the link: the greeting, and telling the operator what became of it. */
final class ServerSession implements Link.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(ServerSession.class);

    /** An agent that was just killed may still look connected, and hold the name, for a moment. */
    private static final int REFUSALS_BEFORE_GIVING_UP = 7;

    private final AgentSettings settings;
    private final Foreman foreman;

    private final CompletableFuture<DunlinException> refusal = new CompletableFuture<>();
    private AgentProfile profile;
    private Link.@Nullable Sender socket;
    private boolean resetting;
    private boolean everJoined;
    private int refusals;
    private String trouble = "";

    ServerSession(AgentSettings settings, Foreman foreman) {

        this.settings = settings;
        this.foreman = foreman;
        profile = settings.newInstance();
    }

    CompletableFuture<DunlinException> refusal() {
        return refusal;
    }

    @Override
    public void opened(Link.Sender sender) {
        socket = sender;
        if (resetting) {
            foreman.forgetEverything();
            profile = settings.newInstance();
            resetting = false;
        }
        foreman.greet(sender, profile);
    }

    @Override
    public void received(byte[] bytes) {
        ToAgent.Frame frame = Frames.readToAgent(bytes);
        Link.Sender sender = requireNonNull(socket);
        for (ToAgent message : frame.messages()) {
            switch (message) {
                case ToAgent.Welcome(long heartbeatMillis) -> {
                    LOG.info("Joined the pool as {}, with {}", profile.name(), profile.resources());
                    everJoined = true;
                    // Soon enough to reach another server within the lease, if this one has frozen.
                    sender.expectFramesWithin(Duration.ofMillis(2 * heartbeatMillis));
                    trouble = "";
                    foreman.welcomed(sender, heartbeatMillis);
                }
                case ToAgent.Refused(String reason) -> {
                    if (!everJoined && ++refusals == REFUSALS_BEFORE_GIVING_UP) {
                        refusal.complete(DunlinException.badInput(reason));
                    } else if (everJoined) {
                        mention(reason);
                    }
                    sender.disconnect();
                    return;
                }
                case ToAgent.Reset _ -> {
                    LOG.warn("The server has given this agent's tasks to others, so they are stopped here");
                    resetting = true;
                    foreman.abandon();
                    sender.disconnect();
                    return;
                }
                case ToAgent.Define define -> foreman.define(define);
                case ToAgent.Assign assign -> foreman.assign(assign);
                case ToAgent.Recall recall -> foreman.recall(recall);
                case ToAgent.Stop stop -> foreman.stop(stop);
                case ToAgent.Forget(long job) -> foreman.forget(job);
            }
        }
        foreman.acknowledged(frame.acknowledged());
    }

    @Override
    public void broken(DunlinException reason) {
        foreman.disconnected();
        boolean hopeless =
                reason.code() == DunlinException.Code.NOT_ALLOWED || reason.code() == DunlinException.Code.BAD_INPUT;
        if (hopeless && !everJoined) {
            refusal.complete(reason);
        } else if (trouble.isEmpty() && refusals == 0) {
            mention(reason.getMessage() + " The agent keeps trying.");
        }
    }

    private void mention(String news) {
        if (!news.equals(trouble) && settings.embeddedJob() == 0) {
            LOG.warn(news);
        }
        trouble = news;
    }
}
