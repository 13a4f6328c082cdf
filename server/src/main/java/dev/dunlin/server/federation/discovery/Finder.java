package dev.dunlin.server.federation.discovery;

import dev.dunlin.api.Candidate;
import dev.dunlin.api.JobSpec;
import java.util.List;
import java.util.Set;

/** Finds other pools for a job. */
@FunctionalInterface
public interface Finder {
    /**
     * The pools that could run such tasks, best first: most free slots, then most slots, then nearest. Each has been
     * asked just now, and both its terms and this pool's allow the work. This pool is never among them, and one that
     * cannot be reached is passed over.
     *
     * <p>It waits for other pools, a few seconds at most, so never call it on the engine's thread or a link's.
     *
     * @param work a job, or one step of a workflow, as this pool has accepted it
     * @param wanted the search ends when it has found so many
     */
    List<Candidate> find(JobSpec work, Set<String> leaveOut, int wanted);
}
