package dev.dunlin.api;

import org.jspecify.annotations.Nullable;

/**
 * The sum of the {@link LedgerEntry entries} with one other pool, on one side.
 *
 * @param trust in a lender; null on the other side
 */
public record Balance(
        LedgerEntry.Side side,
        String pool,
        long jobs,
        long attempts,
        long micros,
        Credits charge,
        Credits waived,
        @Nullable Reputation trust) {}
