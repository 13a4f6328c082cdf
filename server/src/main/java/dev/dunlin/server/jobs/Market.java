package dev.dunlin.server.jobs;

import dev.dunlin.api.Credits;
import dev.dunlin.api.Explanation;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Projection;
import dev.dunlin.core.contracts.Award;
import dev.dunlin.core.projection.Proposal;
import dev.dunlin.server.engine.Round;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What jobs need of contracts with other pools. */
public interface Market {
    /** A job that has passed all checks, and how to put it to the core. */
    record Wish(JobSpec spec, Function<Round, Proposal> proposal) {}

    /**
     * Waits for other pools, so it is not called with the engine's turn.
     *
     * @return null if the job is this pool's own business
     * @throws dev.dunlin.api.DunlinException if it cannot be had within its deadline and its budget
     */
    @Nullable
    Award award(Wish wish);

    /** In the round that stores the job. */
    void awarded(Round round, long job, Award award);

    /** What the job has spent and reserved. With the engine's turn. */
    Credits committed(Round round, long job);

    /** Adds that the budget has run out, if it has. With the engine's turn. */
    Explanation explain(Round round, Explanation own);

    /** Adds what lenders have promised. With the engine's turn. */
    Projection project(Round round, long job, Projection own);
}
