package dev.dunlin.api;

/**
 * Joins one job or step at its home to one pool that runs tasks of it. Both pools know it alike. A job may have several
 * loans from one pool, one after another.
 *
 * @param id unique in the federation
 * @param job its id at home
 * @param part the id by which its home schedules the step; the job's own if it has no steps
 * @param user the job's, at home
 */
public record Loan(String id, String home, String lender, long job, long part, String user) {
    /**
     * The attempts that the home has accepted. Those that were lost with the link are not among them.
     *
     * @param micros the sum of their run times
     * @param charge the sum of what the home has charged for them
     */
    public record Tally(long attempts, long micros, long charge) {
        public static final Tally NONE = new Tally(0, 0, 0);

        public Tally plus(Tally more) {
            return new Tally(attempts + more.attempts, micros + more.micros, charge + more.charge);
        }

        public Tally minus(Tally less) {
            return new Tally(attempts - less.attempts, micros - less.micros, charge - less.charge);
        }
    }
}
