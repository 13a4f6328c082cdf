package dev.dunlin.core.supply;

import dev.dunlin.core.dispatch.Dispatcher;
import dev.dunlin.core.fleet.Fleet;
import dev.dunlin.core.matching.Matchmaker;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.sharing.Ledger;
import dev.dunlin.protocol.AgentProfile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The pool's providers. They take no part in a round: the server asks about each of them now and then. */
public final class Supplies {
    /** @param starts how many machines to ask for now */
    public record Verdict(Supply supply, long starts) {}

    private final Fleet fleet;
    private final Matchmaker matchmaker;
    private final Ledger ledger;
    private final Dispatcher dispatcher;
    private final Map<String, Review.Memory> memories = new HashMap<>();
    private List<Supply> all = List.of();

    public Supplies(Fleet fleet, Matchmaker matchmaker, Ledger ledger, Dispatcher dispatcher) {
        this.fleet = fleet;
        this.matchmaker = matchmaker;
        this.ledger = ledger;
        this.dispatcher = dispatcher;
    }

    /** @param supplies in the order in which they are asked for machines */
    public void set(List<Supply> supplies) {
        all = supplies;
        if (!memories.isEmpty()) {
            memories.keySet().removeIf(name -> find(name).isEmpty());
        }
    }

    public List<Supply> all() {
        return all;
    }

    public Optional<Supply> find(String name) {
        return all.stream().filter(supply -> supply.name().equals(name)).findFirst();
    }

    /** How long to wait after so many failures in a row. */
    public static long pauseMillis(int failures) {
        return Review.pauseMillis(failures);
    }

    private List<Source> sources(List<Supply> supplies) {
        return supplies.stream().map(supply -> Source.of(supply, matchmaker)).toList();
    }

    /**
     * For a pool whose round is decided. It is for the caller to store the verdict, and then to act on it.
     *
     * @param reports by allocation; one without news is left out
     */
    public Verdict review(Supply supply, Map<String, Report> reports, long now) {
        fleet.reclassify();
        String name = supply.name();
        Review.Memory memory = memories.computeIfAbsent(name, _ -> new Review.Memory());
        Shortage shortage = new Shortage(sources(all), fleet, ledger, dispatcher, now);
        Supply next = new Review(supply, fleet, shortage, memory, now).after(reports);
        if (!next.equals(supply)) {
            List<Supply> after = all.stream()
                    .map(each -> each.name().equals(name) ? next : each)
                    .toList();
            shortage = new Shortage(sources(after), fleet, ledger, dispatcher, now);
        }
        boolean due = memory.waited(shortage.wants(name), now) >= supply.spec().waitMillis();
        return new Verdict(next, due ? shortage.starts(name) : 0);
    }

    /** What an agent that knows several pools could expect here. */
    public List<Recruitment.Work> workFor(AgentProfile profile, Map<String, Object> facts, long now) {
        fleet.reclassify();
        return Recruitment.of(profile, facts, fleet.find(profile.name()), matchmaker, dispatcher, now);
    }

    public Outlook outlook(Shape shape, long expectedMillis, long now) {
        return Outlook.of(sources(all), shape, expectedMillis, now);
    }
}
