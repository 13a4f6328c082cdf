package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNullElse;

import java.util.List;

/**
 * What an administrator has chosen for discovery.
 *
 * @param advisors the other pools whose administrators may set the strategy, or {@link Lending#ANY}
 */
public record DiscoverySettings(DiscoveryStrategy strategy, List<String> advisors) {
    public static final DiscoverySettings DEFAULT = new DiscoverySettings(DiscoveryStrategy.DEFAULT, List.of());

    public DiscoverySettings {
        strategy = requireNonNullElse(strategy, DiscoveryStrategy.DEFAULT);
        advisors = requireNonNullElse(advisors, List.of());
        if (advisors.size() > Limits.TERMS) {
            throw badInput("A pool may follow at most " + Limits.TERMS + " advisors. Use '*' for any.");
        }
        advisors.stream().filter(pool -> !Lending.ANY.equals(pool)).forEach(Lending::checkPool);
        advisors = List.copyOf(advisors);
    }

    public boolean follows(String pool) {
        return advisors.contains(pool) || advisors.contains(Lending.ANY);
    }
}
