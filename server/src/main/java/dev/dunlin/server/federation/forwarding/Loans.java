package dev.dunlin.server.federation.forwarding;

import dev.dunlin.api.LoanStatus;
import dev.dunlin.server.engine.Round;
import java.util.List;

/** What the rest of a server sees of forwarding. */
public interface Loans {
    /** Before the engine starts. */
    void heed(LoanPolicy policy);

    /** Has {@link LoanPolicy#reach} asked again in this round, for a step, or for a job and all its steps. */
    void reconsider(Round round, long id);

    /** Those from and to this pool that are not settled yet. With the engine's turn. */
    List<LoanStatus> statuses(Round round);
}
