package dev.dunlin.client.http;

import dev.dunlin.api.ProviderSpec;
import dev.dunlin.api.ProviderStatus;
import java.util.List;

/** The pool's providers of machines. Each change is stored, and answers with the provider's status. */
public final class ProvidersApi {
    private final Calls calls;

    ProvidersApi(Calls calls) {
        this.calls = calls;
    }

    public List<ProviderStatus> list() {
        return List.of(calls.get("/api/providers", ProviderStatus[].class));
    }

    public ProviderStatus status(String name) {
        return calls.get(path(name), ProviderStatus.class);
    }

    /** Adds it, or replaces the one of that name. Only the token in a server's home may. */
    public ProviderStatus define(String name, ProviderSpec spec) {
        return calls.send("PUT", path(name), spec, ProviderStatus.class);
    }

    /** It starts nothing more, and releases each machine as soon as that is idle. */
    public ProviderStatus pause(String name) {
        return calls.send("POST", path(name) + "/pause", null, ProviderStatus.class);
    }

    /** It also ends the wait after failed starts. */
    public ProviderStatus resume(String name) {
        return calls.send("POST", path(name) + "/resume", null, ProviderStatus.class);
    }

    /** Its agents hand their tasks back. It is listed until all of its machines are released. */
    public ProviderStatus remove(String name) {
        return calls.send("DELETE", path(name), null, ProviderStatus.class);
    }

    /** Stops trying to release a machine, which must then be given back by hand. */
    public ProviderStatus forget(String name, String allocation) {
        return calls.send(
                "DELETE", path(name) + "/allocations/" + Calls.segment(allocation), null, ProviderStatus.class);
    }

    private static String path(String name) {
        return "/api/providers/" + Calls.segment(name);
    }
}
