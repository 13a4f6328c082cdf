package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/**
 * All that one pool has run so far of one job or step of another. Both keep it, and once they have been in touch differ
 * only in the side, the pool and the time.
 *
 * @param pool the other one
 * @param job its id at its home, as are the part and the user
 * @param part tells the steps of a workflow apart
 * @param micros how long the attempts took together
 * @param atMillis of the last change
 */
public record LedgerEntry(
        Side side,
        String pool,
        long job,
        long part,
        String user,
        Tariff tariff,
        long attempts,
        long micros,
        Credits charge,
        long atMillis) {

    public enum Side {
        BORROWED,
        LENT;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** For a loan on which nothing has run yet. */
    public static LedgerEntry blank(Side side, Loan loan, Tariff tariff, long now) {
        String other = side == Side.LENT ? loan.home() : loan.lender();
        return new LedgerEntry(side, other, loan.job(), loan.part(), loan.user(), tariff, 0, 0, Credits.ZERO, now);
    }

    public LedgerEntry plus(long moreAttempts, long moreMicros, Credits moreCharge, long now) {
        return new LedgerEntry(
                side,
                pool,
                job,
                part,
                user,
                tariff,
                attempts + moreAttempts,
                micros + moreMicros,
                charge.plus(moreCharge),
                now);
    }

    /** What more the attempts would have cost, had the budget allowed. */
    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public Credits waived() {
        return tariff.charge(attempts, micros).less(charge);
    }
}
