package dev.dunlin.core;

import dev.dunlin.api.AgentAction;
import dev.dunlin.api.AgentState;
import dev.dunlin.api.EventKind;
import dev.dunlin.core.dispatch.Dispatcher;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Effect;
import dev.dunlin.core.fleet.Fleet;
import dev.dunlin.core.fleet.Order;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.Restraint;
import dev.dunlin.protocol.ToAgent;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Agents that are members, but take no tasks: under an order, outside their hours, or for a cause of their own.
 *
 * <pre>
 * available, busy  to paused     pause; its hours end; its owner returns
 * available, busy  to draining   drain, stop, shutdown or remove; the agent begins to leave
 * draining         to stopped    its last task has ended or is handed back
 * any of these     to available  resume, and no other cause is left
 * </pre>
 */
final class Supervision {
    private final Fleet fleet;
    private final Dispatcher dispatcher;
    private final Consumer<Effect> effects;
    private final Consumer<Notice> notices;

    /** Those whose state may change in this round. */
    private final Set<Agent> watched = new LinkedHashSet<>();

    private final Set<String> removals = new LinkedHashSet<>();

    Supervision(Fleet fleet, Dispatcher dispatcher, Consumer<Effect> effects, Consumer<Notice> notices) {
        this.notices = notices;
        this.fleet = fleet;
        this.dispatcher = dispatcher;
        this.effects = effects;
    }

    /** A removal cannot be taken back, or an owner could undo an administrator's. */
    void order(Agent agent, AgentAction action, String user) {
        if (beingRemoved(agent) || (action == AgentAction.SHUTDOWN && !agent.member())) {
            return;
        }
        fleet.order(agent, action == AgentAction.RESUME ? null : new Order(action, user));
        remind(agent);
        dispatcher.revisit(agent);
    }

    /** For an agent that has joined, or was restored. It may have missed an order, or the end of one. */
    void remind(Agent agent) {
        watched.add(agent);
        Order order = agent.order();
        if (agent.connected() && agent.profile().embeddedJob() == 0) {
            effects.accept(new Effect(agent.name(), new ToAgent.Restrain(order == null ? null : order.restraint())));
        }
        if (beingRemoved(agent)) {
            removals.add(agent.name());
        }
    }

    void restrain(Agent agent, @Nullable Restraint restraint) {
        fleet.restrain(agent, restraint);
        watched.add(agent);
        dispatcher.revisit(agent);
    }

    void review(long now) {
        for (Agent agent : fleet.followHours(now)) {
            watched.add(agent);
            dispatcher.revisit(agent);
        }
        for (Agent agent : watched) {
            // One that leaves without tasks is about to be told of as stopped.
            boolean passing = agent.restingState() == AgentState.DRAINING
                    && agent.shares().isEmpty();
            if (agent.connected() && !passing && fleet.announce(agent)) {
                notices.accept(
                        new Notice.OfAgent(kind(agent.restingState()), agent.name(), agent.whyResting(now), now));
            }
        }
        watched.removeIf(agent -> !agent.connected() || agent.restingState() != AgentState.DRAINING);
    }

    private static EventKind kind(@Nullable AgentState resting) {
        return switch (resting) {
            case null -> EventKind.AGENT_RESUMED;
            case DRAINING -> EventKind.AGENT_DRAINING;
            case STOPPED -> EventKind.AGENT_DRAINED;
            default -> EventKind.AGENT_PAUSED;
        };
    }

    private static boolean beingRemoved(@Nullable Agent agent) {
        Order order = agent == null ? null : agent.order();
        return order != null && order.action() == AgentAction.REMOVE;
    }

    /** Those that were told to be removed, and have gone since. */
    List<AgentProfile> removable() {
        if (removals.isEmpty()) {
            return List.of();
        }
        removals.removeIf(name -> !beingRemoved(fleet.find(name)));
        return removals.stream()
                .map(fleet::get)
                .filter(agent -> !agent.member())
                .map(Agent::profile)
                .toList();
    }

    void forget(Agent agent, long now) {
        fleet.forget(agent);
        notices.accept(new Notice.OfAgent(EventKind.AGENT_REMOVED, agent.name(), agent.whyResting(now), now));
    }
}
