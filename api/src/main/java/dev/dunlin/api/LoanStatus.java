package dev.dunlin.api;

/**
 * A loan as one of its two pools sees it.
 *
 * @param borrowed whether this pool is the job's home
 * @param localJob the job's id in this pool: at the lender, that of the guest job
 * @param held tasks that the lender has, running or not
 */
public record LoanStatus(
        Loan loan, boolean borrowed, long localJob, State state, long held, long running, Loan.Tally tally) {
    public enum State {
        CONNECTED,
        /** The other pool is out of reach, and the lease still runs. */
        UNREACHABLE,
        /** It has ended, but the lender has not had the final tally. */
        SETTLING
    }
}
