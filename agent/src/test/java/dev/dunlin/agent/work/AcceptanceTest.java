package dev.dunlin.agent.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.TaskFacts;
import dev.dunlin.protocol.ToAgent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AcceptanceTest {
    private final Workload workload = new Workload();

    private static TaskFacts task(int priority) {
        return TaskFacts.of(JobSpec.command("true")
                .options(Options.builder().user("u").priority(priority).build()));
    }

    private Lane assignThree(int priority) {
        var assign = new ToAgent.Assign(1, 1, new int[] {1, 2, 3}, new int[] {1, 1, 1}, List.of(), List.of());
        return workload.assign(assign, task(priority));
    }

    private List<String> sent() {
        return workload.outbox().nextFrame(false).messages().stream()
                .map(message -> message instanceof FromAgent.Returned returned
                        ? "returned " + Arrays.toString(returned.tasks())
                        : ((FromAgent.Facts) message).facts().toString())
                .toList();
    }

    @Test
    void theBacklogGoesBackAfterTheFactsThatRuleItOut() {
        Lane lane = assignThree(0);
        assertThat(workload.openSlot(lane)).isTrue();
        List<Ticket> taken = workload.take(lane, 1);

        workload.describe(Map.of("idle", false), _ -> false);
        assertThat(sent()).containsExactly("{idle=false}", "returned [2, 3]");
        assertThat(taken.getFirst().stop()).isNull();

        assertThat(workload.putBack(lane, taken)).isTrue();
        assertThat(sent()).containsExactly("returned [1]");
    }

    @Test
    void tasksThatCrossedTheFactsOnTheWayNeverStart() {
        workload.describe(Map.of("idle", false), _ -> false);
        assertThat(workload.openSlot(assignThree(0))).isFalse();
        assertThat(sent()).containsExactly("{idle=false}", "returned [1, 2, 3]");
        assertThat(workload.idle()).isTrue();

        workload.describe(Map.of("idle", true), _ -> true);
        assertThat(workload.openSlot(assignThree(0))).isTrue();
    }

    @Test
    void aNewPriorityIsJudgedAnew() {
        workload.describe(Map.of(), task -> task.priority() > 0);
        assignThree(5);
        assertThat(workload.redefine(1, task(1))).isFalse();
        assertThat(workload.redefine(1, task(0))).isTrue();
        assertThat(sent()).containsExactly("{}", "returned [1, 2, 3]");
    }

    @Test
    void factsDoNotPileUpWhileTheServerIsAway() {
        workload.describe(Map.of("n", 1), _ -> true);
        workload.describe(Map.of("n", 2), _ -> true);
        assertThat(sent()).containsExactly("{n=2}");
    }
}
