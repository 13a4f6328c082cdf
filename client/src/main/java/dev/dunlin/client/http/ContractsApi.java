package dev.dunlin.client.http;

import dev.dunlin.api.Balance;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.LedgerEntry;
import dev.dunlin.api.Prices;
import dev.dunlin.api.Spending;
import dev.dunlin.api.Tender;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prices, calls for proposals, and the ledger that a pool keeps with others. */
public final class ContractsApi {
    private final Calls calls;

    ContractsApi(Calls calls) {
        this.calls = calls;
    }

    public Prices prices() {
        return calls.get("/api/prices", Prices.class);
    }

    /** Contracts that have begun keep their prices. */
    public Prices setPrices(Prices prices) {
        return calls.send("PUT", "/api/prices", prices, Prices.class);
    }

    public Tender tender(JobSpec job) {
        return calls.send("POST", "/api/tenders", job, Tender.class);
    }

    public Spending spending(long job) {
        return calls.get("/api/jobs/" + job + "/spending", Spending.class);
    }

    /** An administrator sees both sides. Anyone else sees what they have borrowed. */
    public List<Balance> balances() {
        return List.of(calls.get("/api/usage", Balance[].class));
    }

    /**
     * One page of what {@link #balances} adds up, the latest first.
     *
     * @param pool null for all
     */
    public List<LedgerEntry> entries(@Nullable String pool, int offset, int limit) {
        return List.of(calls.get(
                "/api/usage/entries?offset=" + offset + "&limit=" + limit
                        + (pool == null ? "" : "&pool=" + Calls.segment(pool)),
                LedgerEntry[].class));
    }
}
