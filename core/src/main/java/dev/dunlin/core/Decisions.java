package dev.dunlin.core;

import dev.dunlin.core.fleet.Effect;
import dev.dunlin.core.fleet.Registration;
import dev.dunlin.core.job.JobDelta;
import dev.dunlin.core.prediction.KeptRun;
import dev.dunlin.core.sharing.Usage;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a round decided. The caller stores the jobs and agents in one transaction, and only then performs the effects.
 *
 * @param agents by name; an empty value removes one
 * @param usage by user
 */
public record Decisions(
        List<JobDelta> jobs,
        Map<String, Optional<Registration>> agents,
        Map<String, Usage> usage,
        List<Notice> notices,
        List<Effect> effects,
        List<KeptRun> runs) {}
