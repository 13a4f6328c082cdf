package dev.dunlin.client.http;

import dev.dunlin.api.Adoption;
import dev.dunlin.api.DiscoverySettings;
import dev.dunlin.api.DiscoveryState;
import dev.dunlin.api.DiscoveryStrategy;
import dev.dunlin.api.Surveyed;
import java.util.List;

/** The routes for discovery between pools. */
public final class DiscoveryApi {
    private final Calls calls;

    DiscoveryApi(Calls calls) {
        this.calls = calls;
    }

    public DiscoveryState state() {
        return calls.get("/api/discovery", DiscoveryState.class);
    }

    public void configure(DiscoverySettings settings) {
        calls.send("PUT", "/api/discovery/settings", settings, DiscoverySettings.class);
    }

    /** Every pool of the federation that answers, each after its parent. */
    public List<Surveyed> survey() {
        return List.of(calls.get("/api/discovery/survey", Surveyed[].class));
    }

    /** Sets the strategy here and in each pool that follows this one's advice. Each keeps its scope and hops. */
    public List<Adoption> advise(DiscoveryStrategy strategy) {
        return List.of(calls.send("POST", "/api/discovery/advice", strategy, Adoption[].class));
    }
}
