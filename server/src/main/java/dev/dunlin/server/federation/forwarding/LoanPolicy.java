package dev.dunlin.server.federation.forwarding;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Loan;
import dev.dunlin.server.engine.Round;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Has a say in loans, and hears what comes of them. Every method is called with the engine's turn and before the round's
 * commit, so what it stores is in the same transaction. None may block. Of several policies the strictest counts.
 */
public interface LoanPolicy {
    /**
     * Asked before the first dispatch of each job or step that comes into memory (submitted, recovered or retried), and
     * after {@link Loans#reconsider}.
     */
    default Reach reach(Round round, long part) {
        return Reach.ANYWHERE;
    }

    /**
     * How many attempts the lender may hold at once from now on, those that it holds included. Asked before each
     * dispatch, after {@link #accepted}. At 0 no loan is opened, and one that holds nothing ends. The loans of a job are
     * all asked before any is given more, so one budget must be divided between them.
     *
     * @param held how many it holds
     */
    default long allowance(Round round, Loan loan, int held) {
        return Long.MAX_VALUE;
    }

    /** At home, as a loan opens: what to tell the lender's policies, such as an award. At most one policy has any. */
    default @Nullable String terms(Round round, Loan loan) {
        return null;
    }

    /** At the lender: why it refuses the loan; null if it does not. It must store nothing. */
    default @Nullable String refusal(Round round, Loan loan, JobSpec definition, @Nullable String terms) {
        return null;
    }

    /**
     * At the lender, once no policy has refused the loan: what to tell the home's policies, such as a price. At most one
     * policy has anything.
     */
    default @Nullable String granted(Round round, Loan loan, JobSpec definition, @Nullable String terms) {
        return null;
    }

    /** At home, with what {@link #granted} gave. The {@link #allowance} is asked again before the lender gets any task. */
    default void opened(Round round, Loan loan, @Nullable String answer) {}

    /** At home: how many tasks the lender is to hold at once, within its allowance, even if it has fewer slots. */
    default long queued(Round round, Loan loan) {
        return 0;
    }

    /**
     * At home: these attempts have ended at the lender, and count. Each is told once.
     *
     * @return the charge for them, which the lender learns through {@link #settled}
     */
    default long accepted(Round round, Loan loan, List<Attempt> attempts) {
        return 0;
    }

    /**
     * At the lender: the home has accepted this much more. Whatever crashes, the sum comes to be that of
     * {@link #accepted}, once the two pools are in touch.
     */
    default void settled(Round round, Loan loan, Loan.Tally more) {}

    /**
     * At home: the loan has ended, or was refused.
     *
     * @param fault why, if the lender refused it, broke it off or fell silent; otherwise null
     */
    default void ended(Round round, Loan loan, @Nullable String fault) {}
}
