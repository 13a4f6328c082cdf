package dev.dunlin.core.projection;

import dev.dunlin.core.job.Claim;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.workflow.Workflows;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The work that some claims cover: their own jobs, and all that those wait for. */
final class Needs {
    /** Each unfinished job or step, with the earliest claim that needs it. */
    final Map<Job, Claim> claimOf = new LinkedHashMap<>();

    final Map<Claim, Collection<Job>> own = new LinkedHashMap<>();

    /** @param proposal has the parts of the claim for {@link Proposal#ID} */
    Needs(Workflows workflows, Collection<Claim> claims, @Nullable Proposal proposal) {
        Set<Long> awaited = new HashSet<>();
        for (Claim claim : claims.stream()
                .sorted(Comparator.comparingLong(Claim::deadlineMillis))
                .toList()) {
            Collection<Job> parts = proposal != null && claim.job() == Proposal.ID
                    ? proposal.parts.values()
                    : workflows.parts(claim.job());
            own.put(claim, parts);
            Deque<Job> rest = new ArrayDeque<>(parts);
            while (!rest.isEmpty()) {
                Job job = rest.remove();
                if (!job.finished() && claimOf.putIfAbsent(job, claim) == null && job.linked()) {
                    job.links().jobs().stream()
                            .filter(awaited::add)
                            .map(workflows::parts)
                            .forEach(rest::addAll);
                }
            }
        }
    }
}
