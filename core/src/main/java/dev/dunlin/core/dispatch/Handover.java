package dev.dunlin.core.dispatch;

import dev.dunlin.api.Cause;
import dev.dunlin.core.fleet.Effect;
import dev.dunlin.core.fleet.Share;
import dev.dunlin.core.job.Change;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.job.Jobs;
import dev.dunlin.protocol.ToAgent;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Consumer;
import org.roaringbitmap.RoaringBitmap;

/** Hands tasks to agents and asks for them back. Each share hears of a round's tasks once. */
final class Handover {
    private final Jobs jobs;
    private final Consumer<Effect> effects;
    private final SequencedMap<Share, RoaringBitmap> assigned = new LinkedHashMap<>();

    Handover(Jobs jobs, Consumer<Effect> effects) {
        this.jobs = jobs;
        this.effects = effects;
    }

    /** With no tasks, the agent still learns the share's slots. */
    void assign(Share share, int count) {
        assign(
                share,
                count == 0 ? new RoaringBitmap() : share.job().tasks().ready().limit(count));
    }

    void assign(Share share, RoaringBitmap tasks) {
        if (!tasks.isEmpty()) {
            jobs.record(share.job(), new Change.Assigned(share.agent().name(), tasks));
        }
        assigned.merge(share, tasks, (earlier, more) -> RoaringBitmap.or(earlier, more));
    }

    /** Starts one task on all of these, which have a slot for it each. */
    void assignGang(List<Share> ranks) {
        Job job = ranks.getFirst().job();
        RoaringBitmap task = job.tasks().ready().limit(1);
        jobs.record(
                job,
                new Change.Gathered(
                        task.first(),
                        ranks.stream().map(share -> share.agent().name()).toList()));
        List<ToAgent.Node> nodes = ranks.stream()
                .map(Share::agent)
                .map(agent -> new ToAgent.Node(
                        agent.name(),
                        agent.facts().getOrDefault("host", agent.name()).toString()))
                .toList();
        ranks.forEach(share -> announce(share, task, nodes));
    }

    void recall(Share share, int keep, long now) {
        if (share.backlog() <= keep || !share.agent().connected()) {
            return;
        }
        if (assigned.containsKey(share)) {
            announce(share, assigned.remove(share), List.of());
        }
        if (share.recall(keep, now)) {
            tell(share, new ToAgent.Recall(share.job().id(), keep));
        }
    }

    void preempt(Share share, int task) {
        share.preempted().add(task);
        tell(share, new ToAgent.Stop(share.job().id(), new int[] {task}, Cause.PREEMPTED));
    }

    void endRound() {
        for (var next = assigned.pollFirstEntry(); next != null; next = assigned.pollFirstEntry()) {
            announce(next.getKey(), next.getValue(), List.of());
        }
    }

    private void announce(Share share, RoaringBitmap tasks, List<ToAgent.Node> nodes) {
        int[] numbers = tasks.toArray();
        int[] attempts = new int[numbers.length];
        Arrays.setAll(attempts, i -> share.job().tasks().attempt(numbers[i]));
        share.endRecall();
        tell(share, new ToAgent.Assign(share.job().id(), share.slots(), numbers, attempts, List.of(), nodes));
    }

    private void tell(Share share, ToAgent message) {
        effects.accept(new Effect(share.agent().name(), message));
    }
}
