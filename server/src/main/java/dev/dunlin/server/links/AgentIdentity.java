package dev.dunlin.server.links;

import static dev.dunlin.api.DunlinException.badInput;
import static dev.dunlin.api.DunlinException.notAllowed;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Credential;
import dev.dunlin.api.Role;
import dev.dunlin.protocol.AgentFacts;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.server.access.Caller;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Holds what an agent says to what its credential allows. For one link, whose frames arrive one at a time. */
final class AgentIdentity implements UnaryOperator<FromAgent.Frame> {
    private final Caller caller;
    private String name = "";

    AgentIdentity(Caller caller) {
        this.caller = caller;
    }

    @Override
    public FromAgent.Frame apply(FromAgent.Frame frame) {
        List<FromAgent> messages = new ArrayList<>(frame.messages().size());
        for (FromAgent message : frame.messages()) {
            messages.add(
                    switch (message) {
                        case FromAgent.Hello hello -> vouch(hello);
                        case FromAgent.Facts facts -> new FromAgent.Facts(grouped(facts.facts()));
                        case FromAgent.Ended ended -> signed(ended);
                        default -> message;
                    });
        }
        return new FromAgent.Frame(frame.sequence(), frame.urgent(), messages);
    }

    FromAgent.Hello vouch(FromAgent.Hello hello) {
        return hello.with(profile(hello.profile()), grouped(hello.facts()));
    }

    private AgentProfile profile(AgentProfile claimed) {
        if (!name.isEmpty()) {
            throw badInput("A link says hello only once.");
        }
        if (claimed.lender() != null) {
            throw notAllowed("Only another pool can lend.");
        }
        name = claimed.name();
        if (caller.is(Credential.Kind.HOME)) {
            return claimed.withOwner(null);
        }
        String bound = caller.credential().label();
        if (!name.equals(bound) || claimed.embeddedJob() != 0) {
            throw notAllowed("The credential is only for the lasting agent '" + bound + "'.");
        }
        // Whoever owns an agent can read its tasks and forge their results.
        AgentProfile owned = claimed.withOwner(caller.user());
        return caller.role() == Role.ADMIN
                ? owned
                : owned.withUsers(
                        claimed.users() == null || claimed.users().contains(caller.user())
                                ? List.of(caller.user())
                                : List.of());
    }

    private Map<String, Object> grouped(Map<String, Object> claimed) {
        Map<String, Object> facts = new HashMap<>(claimed);
        facts.compute(AgentFacts.GROUP, (_, _) -> caller.credential().group());
        return facts;
    }

    private FromAgent.Ended signed(FromAgent.Ended ended) {
        List<Attempt> attempts = new ArrayList<>(ended.attempts());
        attempts.replaceAll(attempt -> attempt.withAgent(name));
        return new FromAgent.Ended(ended.job(), attempts);
    }
}
