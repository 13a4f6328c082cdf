package dev.dunlin.core.job;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Counts;
import dev.dunlin.api.JobUpdate;
import java.util.List;

/**
 * What one round did to one job.
 *
 * @param changes if they start with a {@link Change.Snapshot}, they replace all that is stored
 * @param attempts those that ended
 * @param updated whether its terms have changed
 * @param archived whether the job has finished and left the core's memory
 */
public record JobDelta(
        long job,
        List<Change> changes,
        List<Attempt> attempts,
        List<JobUpdate.Dropped> dropped,
        Counts counts,
        long finishedAtMillis,
        boolean updated,
        boolean archived) {}
