package dev.dunlin.core.contracts;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Credits;
import dev.dunlin.api.LedgerEntry;
import dev.dunlin.api.Options;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One job's budget, and its accounts with lenders. A lender may hold only attempts whose reserve the budget has beside
 * what is spent and what the others hold. Only the ledger's entries are stored: reserves follow from the tasks that are
 * held, which are stored before they are handed over, so a crash can neither lose nor leak one.
 */
public final class Purse {
    public record Key(long part, String lender) {
        static Key of(LedgerEntry entry) {
            return new Key(entry.part(), entry.pool());
        }
    }

    /**
     * How long an attempt is taken to be at most.
     *
     * @param millis 0 if nothing tells
     * @param firm whether it is stopped by then
     */
    public record Length(long millis, boolean firm) {
        /** @param upperMillis predicted for nine tasks in ten; 0 if unknown */
        public static Length of(Options options, long upperMillis) {
            return options.timeLimitMillis() > 0
                    ? new Length(options.timeLimitMillis() + options.graceMillis(), true)
                    : new Length(upperMillis + Math.ceilDiv(upperMillis, 4), false);
        }
    }

    private final Map<Key, LedgerEntry> entries = new HashMap<>();
    private final Map<Key, Length> lengths = new HashMap<>();

    /** What each lender holds, or has been allowed to hold in this round if that is more. */
    private final Map<Key, Long> claims = new HashMap<>();

    private Credits budget;
    private Credits spent = Credits.ZERO;

    public Purse(Credits budget, List<LedgerEntry> stored) {
        this.budget = budget;
        for (LedgerEntry entry : stored) {
            entries.put(Key.of(entry), entry);
            spent = spent.plus(entry.charge());
        }
    }

    public void setBudget(Credits budget) {
        this.budget = budget;
    }

    public Credits spent() {
        return spent;
    }

    public @Nullable LedgerEntry entry(Key key) {
        return entries.get(key);
    }

    /** Opens an account. One that is there keeps its tariff. Returns whether it was new. */
    public boolean open(LedgerEntry blank) {
        return entries.putIfAbsent(Key.of(blank), blank) == null;
    }

    /** Without a time limit, the longest attempt so far counts if it is longer. */
    public void expect(Key key, Length length) {
        lengths.merge(
                key, length, (old, _) -> length.firm() || old.firm() || length.millis() > old.millis() ? length : old);
    }

    /** Comes before the {@link #allowance allowances} of a round, with what each open loan holds. */
    public void beginRound(Map<Key, Long> held) {
        claims.clear();
        claims.putAll(held);
    }

    /** For one attempt. Null while its price depends on a time of which nothing is known. */
    public @Nullable Credits reserve(Key key) {
        LedgerEntry entry = entries.get(key);
        long millis = lengths.getOrDefault(key, new Length(0, false)).millis();
        return entry == null || (millis == 0 && entry.tariff().hour().exceeds(Credits.ZERO))
                ? null
                : entry.tariff().most(millis);
    }

    /** An attempt of unknown price has all that is left. */
    public Credits reserved() {
        Credits left = budget.less(spent);
        Credits sum = Credits.ZERO;
        for (Map.Entry<Key, Long> claim : claims.entrySet()) {
            Credits each = reserve(claim.getKey());
            sum = sum.plus((each == null ? left : each).times(claim.getValue()));
        }
        return sum.atMost(left);
    }

    /**
     * How many attempts the lender may hold until the next round.
     *
     * @param wanted the most that it should
     * @param shared whether it leaves the other lenders their parts of what is free
     */
    public long allowance(Key key, long wanted, boolean shared) {
        long claimed = claims.computeIfAbsent(key, _ -> 0L);
        Credits free = budget.less(spent).less(reserved());
        Credits each = reserve(key);
        long more;
        if (each == null) {
            more = claimed == 0 && free.exceeds(Credits.ZERO) ? 1 : 0;
        } else {
            more = Math.min(free.buys(each), Integer.MAX_VALUE);
            more = shared ? Math.ceilDiv(more, claims.size()) : more;
        }
        long allowed = Math.min(wanted, claimed + more);
        claims.put(key, Math.max(claimed, allowed));
        return allowed;
    }

    /** Whether the budget, with nothing held, would allow the lender an attempt. */
    public boolean affords(Key key) {
        Credits each = reserve(key);
        return each == null ? budget.exceeds(spent) : !each.exceeds(budget.less(spent));
    }

    /**
     * Charges for attempts that have ended, and returns the entry to store. What they have run beyond their reserve is
     * paid as far as the budget goes, unless a time limit should have stopped them.
     */
    public LedgerEntry settle(Key key, long attempts, long micros, long longestMicros, long now) {
        LedgerEntry entry = requireNonNull(entries.get(key));
        Credits due = entry.tariff()
                .charge(entry.attempts() + attempts, entry.micros() + micros)
                .less(entry.tariff().charge(entry.attempts(), entry.micros()));
        Length length = lengths.get(key);
        if (length != null && length.firm()) {
            due = due.atMost(entry.tariff().most(length.millis()).times(attempts));
        } else {
            expect(key, new Length(Math.ceilDiv(longestMicros, 1000), false));
        }
        Credits charge = due.atMost(budget.less(spent));
        spent = spent.plus(charge);
        entry = entry.plus(attempts, micros, charge, now);
        entries.put(key, entry);
        return entry;
    }
}
