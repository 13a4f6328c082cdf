package dev.dunlin.client.http;

import dev.dunlin.api.Purged;
import dev.dunlin.api.Retention;

/** The routes for retention and purging. */
public final class RetentionApi {
    private final Calls calls;

    RetentionApi(Calls calls) {
        this.calls = calls;
    }

    public Retention get() {
        return calls.get("/api/retention", Retention.class);
    }

    public void set(Retention retention) {
        calls.send("PUT", "/api/retention", retention, Retention.class);
    }

    /** Returns when nothing more is due under these limits, which are not stored. */
    public Purged purge(Retention limits) {
        Purged purged = new Purged(0, 0, 0, 0, true);
        while (purged.more()) {
            purged = purged.followedBy(calls.send("POST", "/api/purge", limits, Purged.class));
        }
        return purged;
    }
}
