package dev.dunlin.core.matching;

import dev.dunlin.protocol.AgentFacts;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.Resources;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** An agent that does not exist yet, held to the same conditions as those that do. */
public final class Prospect {
    private final Matchmaker matchmaker;
    private final AgentClass agents;
    private final Set<String> unknown;

    /** @param unknown facts that only a real one can tell. A clause that reads any of them counts as met. */
    public Prospect(Matchmaker matchmaker, AgentProfile profile, Map<String, Object> facts, Set<String> unknown) {
        this.matchmaker = matchmaker;
        this.unknown = unknown;
        agents = new AgentClass(
                -1,
                new AgentClass.Key(
                        profile.resources(),
                        0,
                        profile.accept(),
                        null,
                        profile.users(),
                        AgentFacts.of(profile, facts),
                        null));
    }

    public Resources resources() {
        return agents.resources();
    }

    /** Why it could not run such a task, to follow "its agents"; empty if it could. */
    public Optional<String> lack(Shape shape) {
        if (!shape.concerns(agents)) {
            return Optional.of("run nothing for an embedded pool");
        }
        if (!shape.key.home()) {
            return Optional.of("may not run what is placed in another pool");
        }
        if (resources().roomFor(shape.needs()) == 0) {
            return Optional.of("have no room for " + shape.needs());
        }
        return matchmaker.conditions(shape, !unknown.isEmpty()).stream()
                .filter(condition -> Collections.disjoint(condition.facts(), unknown)
                        && !condition.test().test(agents))
                .findFirst()
                .map(condition -> switch (condition.kind()) {
                    case "on" -> "are not named by --on";
                    case "rights" -> "may not run the tasks of " + shape.task().user();
                    case "accept" -> "do not accept this task";
                    default -> "do not meet " + condition.subject();
                });
    }
}
