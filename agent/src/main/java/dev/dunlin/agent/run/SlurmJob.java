package dev.dunlin.agent.run;

import dev.dunlin.api.ProviderSpec;
import java.util.Map;
import java.util.Optional;

/**
 * What Slurm has given to the job in which this agent runs. Not every cluster keeps a job from seeing the whole node.
 *
 * @param memoryBytes 0 if it may use all
 * @param hasGpus false if the node's GPUs are others'
 * @param endsAtMillis {@link Long#MAX_VALUE} if Slurm does not say
 */
public record SlurmJob(int cpus, long memoryBytes, boolean hasGpus, long endsAtMillis) {
    /** Empty outside a job, and in the shell of one on a login node. */
    public static Optional<SlurmJob> of(Map<String, String> environment) {
        long cpus = number(environment, "SLURM_CPUS_ON_NODE");
        if (cpus == 0) {
            return Optional.empty();
        }
        long perNode = number(environment, "SLURM_MEM_PER_NODE");
        long megabytes = perNode > 0 ? perNode : cpus * number(environment, "SLURM_MEM_PER_CPU");
        long endSeconds = number(environment, "SLURM_JOB_END_TIME");
        return Optional.of(new SlurmJob(
                Math.clamp(cpus, 1, 1_000_000),
                megabytes << 20,
                environment.containsKey(Gpus.VARIABLE),
                endSeconds == 0 ? Long.MAX_VALUE : endSeconds * 1000));
    }

    private static long number(Map<String, String> environment, String name) {
        String text = environment.getOrDefault(name, "");
        return text.matches("\\d{1,12}") ? Long.parseLong(text) : 0;
    }

    /** Early enough to hand its tasks back before Slurm kills them. */
    public long leavesAtMillis(long now) {
        return endsAtMillis == Long.MAX_VALUE ? endsAtMillis : now + ProviderSpec.workMillis(endsAtMillis - now);
    }
}
