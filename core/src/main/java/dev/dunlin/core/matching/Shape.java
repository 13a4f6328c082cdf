package dev.dunlin.core.matching;

import dev.dunlin.core.job.Demand;
import dev.dunlin.expression.Expression;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.TaskFacts;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Tasks that fit the same agents in the same way. */
public final class Shape {
    /**
     * @param part the job or step whose loans it fits; 0 if none does
     * @param home whether this pool's own agents may run it
     */
    record Key(Demand demand, long embeddedJob, long part, boolean home) {}

    private static final Match REFUSED = new Match(0, 0);
    private static final @Nullable Match[] UNKNOWN = new Match[0];

    final Key key;
    private final Matchmaker matchmaker;
    private Resources needs = Resources.NONE;
    private Map<String, Long> poolNeeds = Map.of();
    private @Nullable List<Condition> conditions;
    private @Nullable Match[] matches = UNKNOWN;
    private final BitSet fitting = new BitSet();
    private int classesSeen;
    private int agents;
    private long agentsAsOf = -1;
    private long room;
    private long roomAsOf = -1;
    private Map<String, String> aside = Map.of();
    private int running;
    private long idleSinceMillis;
    private int uses;

    Shape(Key key, Matchmaker matchmaker) {
        this.key = key;
        this.matchmaker = matchmaker;
    }

    /** Forgets all that was worked out. */
    void reset(Set<String> poolResources) {
        Resources all = task().needs();
        Map<String, Long> onAgent = new TreeMap<>(all.named());
        Map<String, Long> ofPool = new TreeMap<>(all.named());
        onAgent.keySet().removeIf(poolResources::contains);
        ofPool.keySet().retainAll(poolResources);
        needs = ofPool.isEmpty() ? all : new Resources(all.milliCpus(), all.memoryBytes(), onAgent);
        poolNeeds = ofPool.isEmpty() ? Map.of() : ofPool;
        conditions = null;
        matches = UNKNOWN;
        agentsAsOf = -1;
        roomAsOf = -1;
        fitting.clear();
        classesSeen = 0;
    }

    public TaskFacts task() {
        return key.demand().task();
    }

    /** What a task takes of each of its agents. */
    public Resources needs() {
        return needs;
    }

    /** What it takes of the pool's own resources, for each of its agents. */
    public Map<String, Long> poolNeeds() {
        return poolNeeds;
    }

    public boolean hasPreference() {
        return key.demand().prefer() != null;
    }

    /** Whether these agents could run it if they were empty. */
    public boolean fits(AgentClass agents) {
        return match(agents) != null;
    }

    @SuppressWarnings("ReferenceEquality")
    public @Nullable Match match(AgentClass agents) {
        if (agents.number >= matches.length) {
            matches = Arrays.copyOf(matches, Math.max(agents.number + 1, 2 * matches.length));
        }
        Match match = matches[agents.number];
        if (match == null) {
            match = evaluate(agents);
            matches[agents.number] = match;
        }
        return match == REFUSED ? null : match;
    }

    private Match evaluate(AgentClass agents) {
        AgentProfile.Lender lender = agents.key.lender();
        if (lender != null) { // which has held the job to its own agents and rules
            return lender.part() == key.part() && lender.needs().equals(needs) ? Match.INDIFFERENT : REFUSED;
        }
        if (!key.home() || !concerns(agents) || agents.resources().roomFor(needs) == 0) {
            return REFUSED;
        }
        if (conditions == null) {
            conditions = matchmaker.conditions(this, false);
        }
        if (!conditions.stream().allMatch(condition -> condition.test().test(agents))) {
            return REFUSED;
        }
        return hasPreference() || agents.hasPreference()
                ? new Match(value(key.demand().prefer(), agents), value(agents.key.prefer(), agents))
                : Match.INDIFFERENT;
    }

    /** The agent of an embedded run and its job are for each other alone. A loan is no agent. */
    public boolean concerns(AgentClass agents) {
        return agents.key.embeddedJob() == key.embeddedJob() && agents.key.lender() == null;
    }

    private double value(@Nullable String preference, AgentClass agents) {
        return preference == null ? 0 : Expression.of(preference).value(agents.facts(), task());
    }

    /** The numbers of the classes that it fits. A view. */
    public BitSet classes() {
        for (List<AgentClass> all = matchmaker.classes(); classesSeen < all.size(); classesSeen++) {
            fitting.set(classesSeen, fits(all.get(classesSeen)));
        }
        return fitting;
    }

    /** How many of the agents that take tasks now it fits. */
    public int agents() {
        if (agentsAsOf != matchmaker.membership()) {
            agentsAsOf = matchmaker.membership();
            agents = classes().stream()
                    .map(number -> matchmaker.classes().get(number).members)
                    .sum();
        }
        return agents;
    }

    /** How many of its tasks those agents could run at once; 0 if that depends on the pool's own resources. */
    public long room() {
        if (roomAsOf != matchmaker.membership()) {
            roomAsOf = matchmaker.membership();
            room = classes().stream()
                    .mapToObj(matchmaker.classes()::get)
                    .mapToLong(alike -> (long) alike.members * alike.resources().roomFor(needs))
                    .sum();
        }
        return poolNeeds.isEmpty() ? room : 0;
    }

    /** The agents that get none of it for now, by name, each with the reason. */
    public Map<String, String> aside() {
        return aside;
    }

    /** @param reason null takes the agent back */
    public void setAside(String agent, @Nullable String reason) {
        aside = new TreeMap<>(aside);
        aside.compute(agent, (_, _) -> reason);
    }

    public void addRunning(int slots, long now) {
        running += slots;
        idleSinceMillis = now;
    }

    /** In slots. */
    public int running() {
        return running;
    }

    /** For how long nothing of this shape has run, counted from this moment at the earliest. */
    public long starvedMillis(long since, long now) {
        return running > 0 ? 0 : Math.max(0, now - Math.max(since, idleSinceMillis));
    }

    /** Whoever keeps the shape past the round says so, because one that nobody keeps is dropped. */
    public Shape keep() {
        uses++;
        return this;
    }

    public void release() {
        uses--;
    }

    boolean unused() {
        return uses == 0;
    }
}
