package dev.dunlin.server.federation.forwarding;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Attempt;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.FromAgent;
import java.util.List;
import java.util.function.UnaryOperator;

/** Holds what a lender says to its loan, and names its agents {@code AGENT@POOL}. For one pipe. */
final class LenderIdentity implements UnaryOperator<FromAgent.Frame> {
    private final AgentProfile.Lender lender;
    private boolean greeted;
    private String lastAgent = "";
    private String lastName = "";

    LenderIdentity(AgentProfile profile) {
        lender = requireNonNull(profile.lender());
    }

    @Override
    public FromAgent.Frame apply(FromAgent.Frame frame) {
        if (!greeted) { // the home has written that one itself
            greeted = true;
            return frame;
        }
        return new FromAgent.Frame(
                frame.sequence(),
                frame.urgent(),
                frame.messages().stream().map(this::checked).toList());
    }

    private FromAgent checked(FromAgent message) {
        return switch (message) {
            case FromAgent.Started(long job, int task, int attempt, long atMillis, String agent) ->
                new FromAgent.Started(job, task, attempt, atMillis, name(requireNonNullElse(agent, "")));
            case FromAgent.Ended(long job, List<Attempt> attempts) -> {
                attempts.replaceAll(this::checked);
                yield new FromAgent.Ended(job, attempts);
            }
            case FromAgent.Returned _, FromAgent.Chunk _, FromAgent.Note _, FromAgent.Facts _, FromAgent.Goodbye _ ->
                message;
            case FromAgent.Hello _, FromAgent.Restrained _, FromAgent.Entries _ ->
                throw badInput("The pool '" + lender.pool() + "' has said what only an agent may.");
        };
    }

    private Attempt checked(Attempt attempt) {
        if (attempt.durationMicros() < 0) {
            throw badInput("The pool '" + lender.pool() + "' has reported a negative run time.");
        }
        return attempt.withAgent(name(attempt.agent()));
    }

    private String name(String agent) {
        if (lastName.isEmpty() || !agent.equals(lastAgent)) {
            AgentProfile.checkName(agent);
            lastAgent = agent;
            lastName = agent + "@" + lender.pool();
        }
        return lastName;
    }
}
