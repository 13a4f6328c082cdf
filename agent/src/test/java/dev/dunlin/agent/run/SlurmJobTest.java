package dev.dunlin.agent.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class SlurmJobTest {
    @Test
    void readsMemoryByNodeOrByCpuAndLeavesBeforeTheEnd() {
        SlurmJob job = SlurmJob.of(
                        Map.of("SLURM_CPUS_ON_NODE", "4", "SLURM_MEM_PER_CPU", "512", "SLURM_JOB_END_TIME", "3600"))
                .orElseThrow();

        assertThat(job).isEqualTo(new SlurmJob(4, 2L << 30, false, 3_600_000));
        assertThat(job.leavesAtMillis(0)).isEqualTo(3_540_000);
        assertThat(SlurmJob.of(
                        Map.of("SLURM_CPUS_ON_NODE", "4", "SLURM_MEM_PER_NODE", "100", "CUDA_VISIBLE_DEVICES", "1")))
                .contains(new SlurmJob(4, 100 << 20, true, Long.MAX_VALUE));
    }

    @Test
    void aShellOnALoginNodeIsNoJob() {
        assertThat(SlurmJob.of(Map.of("SLURM_JOB_ID", "7", "SLURM_MEM_PER_NODE", "100")))
                .isEmpty();
    }
}
