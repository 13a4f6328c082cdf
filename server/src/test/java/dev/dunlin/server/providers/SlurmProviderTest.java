package dev.dunlin.server.providers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.ProviderSpec;
import dev.dunlin.core.supply.Report;
import dev.dunlin.protocol.wire.Secrets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What is said to Slurm, and how its answers are read. {@code bench/peers/dunlin_on_slurm.py} runs the real one. */
class SlurmProviderTest {
    private final Site site = new Site(
            "hpc-1",
            null,
            ProviderSpec.slurm("-p", "gpu")
                    .max(1)
                    .cpus(8)
                    .memoryBytes((1L << 30) + 1)
                    .resource("gpu", 2)
                    .wallTime(Duration.ofSeconds(3601))
                    .build(),
            Path.of("/logs/100%/hpc-1.log"));

    @Test
    void theJobAsksForTheAgentsSizeAndEndsWithWhatMustNotBeOverridden() {
        assertThat(SlurmProvider.sbatch(site))
                .contains(
                        "--cpus-per-task=8",
                        "--mem=1025M",
                        "--gres=gpu:2",
                        "--time=61",
                        "--output=/logs/100%%/hpc-1.log")
                .endsWith("-p", "gpu", "--job-name=hpc-1", "--nodes=1", "--export=ALL", "--no-requeue");
    }

    @Test
    void itsScriptHoldsNoSecretAndLeavesTheSizeToTheJob() {
        AgentScript script = new AgentScript(site, "https://host:7717#pin", Secrets.fresh());

        assertThat(script.withoutSecret() + script)
                .contains("'--join=https://host:7717#pin'", "--until=3541000ms")
                .doesNotContain(script.secret(), "--cpus", "--memory", "gpu");
    }

    @Test
    void statesThatItDoesNotKnowCountAsWaiting() {
        Map<String, Report> reports = SlurmProvider.parse(List.of(
                "squeue: warning: something",
                "a|1|PENDING|ReqNodeNotAvail, Reserved for maintenance",
                "b|2|RUNNING|None",
                "c|3|FAILED|NonZeroExitCode",
                "d|4|RESV_DEL_HOLD|None"));

        assertThat(reports)
                .containsOnlyKeys("a", "b", "c", "d")
                .containsEntry(
                        "a",
                        new Report(
                                Report.Phase.QUEUED,
                                "Slurm job 1 is PENDING (ReqNodeNotAvail, Reserved for maintenance)."))
                .containsEntry("b", new Report(Report.Phase.STARTING, "Slurm job 2 is RUNNING."));
        assertThat(List.of(reports.get("c").phase(), reports.get("d").phase()))
                .containsExactly(Report.Phase.ENDED, Report.Phase.QUEUED);
    }
}
