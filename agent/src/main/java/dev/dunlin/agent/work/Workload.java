package dev.dunlin.agent.work;

import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.Restraint;
import dev.dunlin.protocol.TaskFacts;
import dev.dunlin.protocol.ToAgent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All that an agent holds. A ticket is in one place at a time: a lane's queue, a slot, or the outbox as ended or
 * returned. Methods that return a boolean say whether the outbox should be sent without waiting for more.
 */
public final class Workload {
    private final Map<Long, Lane> lanes = new LinkedHashMap<>();
    private final Outbox outbox = new Outbox();
    private Map<String, Object> facts = Map.of();
    private Predicate<TaskFacts> accepts = _ -> true;
    private @Nullable Restraint ordered;
    private @Nullable Restraint own;

    public Outbox outbox() {
        return outbox;
    }

    /** The facts go out before the tasks that they rule out, so the server does not send those straight back. */
    public void describe(Map<String, Object> newFacts, Predicate<TaskFacts> nowAccepts) {
        facts = newFacts;
        accepts = nowAccepts;
        outbox.add(new FromAgent.Facts(facts));
        List.copyOf(lanes.values()).forEach(lane -> judge(lane, lane.task()));
    }

    /** The server's order, in place of the one before. */
    void obey(@Nullable Restraint order) {
        ordered = order;
        applyRestraint();
    }

    /** A cause of the agent's own, in place of the one before. Once it leaves, no other counts. */
    public void restrain(@Nullable Restraint cause) {
        if (!Objects.equals(own, cause) && (own == null || own.level() != Restraint.Level.LEAVE)) {
            own = cause;
            outbox.add(new FromAgent.Restrained(cause));
            applyRestraint();
        }
    }

    private void applyRestraint() {
        Restraint strictest = Restraint.stricter(ordered, own);
        Restraint.Level level = strictest == null ? null : strictest.level();
        for (Lane lane : List.copyOf(lanes.values())) {
            if (level == Restraint.Level.HAND_BACK || level == Restraint.Level.LEAVE) {
                lane.stop(_ -> true, Cause.RESCHEDULED);
            }
            lane.suspend(level == Restraint.Level.SUSPEND);
            judge(lane, lane.task());
        }
    }

    public int running() {
        return lanes.values().stream().mapToInt(Lane::running).sum();
    }

    public boolean redefine(long job, TaskFacts task) {
        Lane lane = lanes.get(job);
        return lane != null && judge(lane, task);
    }

    public Lane assign(ToAgent.Assign assign, TaskFacts task) {
        Lane lane = lanes.computeIfAbsent(assign.job(), job -> new Lane(job, task));
        lane.assign(assign);
        judge(lane, task);
        tidy(lane);
        return lane;
    }

    /** What has started runs on, whatever the verdict. */
    private boolean judge(Lane lane, TaskFacts task) {
        lane.judge(task, ordered == null && own == null && accepts.test(task));
        return lane.refused() && shed(lane);
    }

    /** Whether to start one more runner for the lane, which must end with {@link #closeSlot}. */
    public boolean openSlot(Lane lane) {
        return lane.openSlot();
    }

    public List<Ticket> take(Lane lane, int most) {
        return lane.take(most);
    }

    public void closeSlot(Lane lane) {
        lane.closeSlot();
        tidy(lane);
    }

    public boolean ended(Lane lane, List<Attempt> attempts) {
        outbox.add(new FromAgent.Ended(lane.job(), attempts));
        return lane.ended(attempts);
    }

    public boolean putBack(Lane lane, List<Ticket> unstarted) {
        lane.putBack(unstarted);
        return shed(lane);
    }

    /** Always worth sending at once: reports that have not gone out yet may be why the server sees a backlog. */
    public void recall(ToAgent.Recall recall) {
        Lane lane = lanes.get(recall.job());
        if (lane != null) {
            lane.recall(recall.keep());
            shed(lane);
        }
    }

    public void stop(ToAgent.Stop stop) {
        Lane lane = lanes.get(stop.job());
        if (lane != null) {
            lane.stop(among(stop.tasks()), stop.cause());
            shed(lane);
        }
    }

    public void pause(ToAgent.Pause pause) {
        Lane lane = lanes.get(pause.job());
        if (lane != null) {
            lane.pause(among(pause.tasks()));
            shed(lane);
        }
    }

    private static IntPredicate among(int[] tasks) {
        return IntStream.of(tasks).boxed().collect(Collectors.toSet())::contains;
    }

    /** As {@link #abandon}, for good. The server hears that first, or the tasks would come straight back. */
    void leave(String why) {
        lanes.values().forEach(lane -> lane.stop(_ -> true, Cause.LOST));
        restrain(new Restraint(Restraint.Level.LEAVE, why));
    }

    /** Stops or returns everything, at no cost to any task's retries. */
    public void abandon() {
        for (Lane lane : List.copyOf(lanes.values())) {
            lane.stop(_ -> true, Cause.LOST);
            shed(lane);
        }
    }

    private boolean shed(Lane lane) {
        int[] tasks = lane.shed();
        if (tasks.length > 0) {
            outbox.add(new FromAgent.Returned(lane.job(), tasks));
        }
        tidy(lane);
        return tasks.length > 0;
    }

    private void tidy(Lane lane) {
        if (lane.empty()) {
            lanes.remove(lane.job(), lane);
        }
    }

    public boolean idle() {
        return lanes.isEmpty();
    }

    public void announceStarts() {
        lanes.values().forEach(lane -> lane.announceStarts(outbox::add));
    }

    public void reported() {
        lanes.values().forEach(Lane::reported);
    }

    /** The first message on a new link. */
    FromAgent.Hello hello(AgentProfile profile, FromAgent.@Nullable Predecessor predecessor) {
        Map<Long, Map<Integer, Integer>> ended = outbox.rewind();
        List<FromAgent.Held> held = new ArrayList<>();
        lanes.forEach((job, lane) -> held.add(lane.introduce(requireNonNullElse(ended.remove(job), Map.of()))));
        ended.forEach((job, attempts) -> held.add(new FromAgent.Held(job, 0, Map.of(), attempts)));
        return new FromAgent.Hello(profile, facts, held, predecessor, own);
    }
}
