package dev.dunlin.simulator;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.IndexRanges;
import dev.dunlin.api.Output;
import dev.dunlin.api.Scheduling;
import dev.dunlin.api.Step;
import dev.dunlin.api.TaskState;
import dev.dunlin.core.Event;
import dev.dunlin.core.Pool;
import dev.dunlin.core.PoolSetup;
import dev.dunlin.core.fleet.Effect;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.job.Links;
import dev.dunlin.core.policy.Policies;
import dev.dunlin.core.prediction.Records;
import dev.dunlin.protocol.Description;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.StepIds;
import dev.dunlin.protocol.TaskFacts;
import dev.dunlin.protocol.ToAgent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Plays the users and the agents, and leaves every decision to the core. Messages take no time. At one instant come
 * completions, then arrivals, then one round.
 */
public final class Simulation {
    /** To the core, a time of 0 means "not yet". */
    private static final long START_MILLIS = 1;

    private record TaskId(long job, int task) {}

    /** @param agents all of its nodes */
    private record Active(TaskId id, int attempt, List<String> agents, long startMillis, long endMillis) {}

    private final Workload workload;
    private final Pool pool;
    private final Truth truth;
    private final Crowding<TaskId> crowding = new Crowding<>();
    private final Map<String, Machine> machines = new LinkedHashMap<>();
    private final Map<TaskId, Active> active = new HashMap<>();
    private final NavigableSet<Active> byEnd = new TreeSet<>(Comparator.comparingLong(Active::endMillis)
            .thenComparingLong(each -> each.id().job())
            .thenComparingInt(each -> each.id().task()));
    private final List<Run> runs = new ArrayList<>();
    private int arrived;
    private long unfinished;
    private long now = START_MILLIS;

    private Simulation(Workload workload, List<Machine> machines, Policies policies) {
        truth = new Truth(machines, this::part);
        this.workload = workload;
        pool = new Pool(PoolSetup.simulated(policies));
        pool.predictions().consult(new Records() {
            @Override
            public @Nullable Description describe(long id, int task) {
                Submission.Part part = part(id);
                String step = part.step() == null ? null : part.step().name();
                return workload.descriptions().of(StepIds.job(id), step, task - part.firstTask());
            }
        });
    }

    public static Schedule run(Workload workload, List<Machine> machines, Scheduling settings, Policies policies) {
        return run(workload, machines, settings, policies, Knowledge.LEARNT);
    }

    public static Schedule run(
            Workload workload, List<Machine> machines, Scheduling settings, Policies policies, Knowledge knowledge) {
        Simulation simulation = new Simulation(workload, machines, policies);
        simulation.pool.predictions().use(knowledge.predictors(), knowledge.oracle() ? simulation.truth : null);
        simulation.pool.handle(new Event.Configured(settings), START_MILLIS);
        machines.forEach(simulation::join);
        simulation.play();
        return new Schedule(
                simulation.runs,
                machines.stream().mapToDouble(Machine::cpus).sum(),
                workload.skipped(),
                simulation.unfinished);
    }

    private void join(Machine machine) {
        machines.put(machine.name(), machine);
        pool.handle(new Event.AgentJoined(new FromAgent.Hello(machine.profile(), machine.facts(), List.of())), now);
    }

    private void play() {
        for (long next = nextEvent(); next != Long.MAX_VALUE; next = nextEvent()) {
            now = Math.max(now, next);
            while (nextEnd() <= now) {
                end(byEnd.getFirst(), null);
            }
            while (nextArrival() <= now) {
                submit(workload.jobs().get(arrived++));
            }
            boolean freed;
            do {
                freed = false;
                for (Effect effect : pool.decide(now).effects()) {
                    freed |= perform(effect);
                }
            } while (freed);
            crowding.settle(this::stretch);
        }
    }

    private long nextEvent() {
        return Math.min(Math.min(nextEnd(), nextArrival()), pool.nextAlarm());
    }

    private long nextEnd() {
        return byEnd.isEmpty() ? Long.MAX_VALUE : byEnd.getFirst().endMillis();
    }

    private long nextArrival() {
        return arrived == workload.jobs().size()
                ? Long.MAX_VALUE
                : START_MILLIS + sinceFirstArrival(workload.jobs().get(arrived));
    }

    private long sinceFirstArrival(Submission job) {
        return job.atMillis() - workload.jobs().getFirst().atMillis();
    }

    private Submission submission(long id) {
        return workload.jobs().get((int) StepIds.job(id) - 1);
    }

    private Submission.Part part(long id) {
        return submission(id).parts().get(StepIds.isStep(id) ? (int) (id - StepIds.of(StepIds.job(id), 0)) : 0);
    }

    private void submit(Submission job) {
        Map<String, Long> ids = new HashMap<>();
        List<Long> awaited = job.after().stream()
                .filter(other -> pool.listing(other).isPresent())
                .toList();
        for (Submission.Part part : job.parts()) {
            Step step = part.step();
            long id = step == null ? arrived : StepIds.of(arrived, ids.size());
            IndexRanges tasks = part.tasks();
            unfinished += tasks.size();
            pool.handle(new Event.Submitted(id, part.terms(), tasks, 0), now);
            if (step != null) {
                ids.put(step.name(), id);
                pool.handle(new Event.Linked(id, Links.of(step, name -> requireNonNull(ids.get(name)), awaited)), now);
            } else if (!awaited.isEmpty()) {
                pool.handle(new Event.Linked(id, Links.toJobs(awaited)), now);
            }
        }
    }

    /** Returns whether that freed room, for which the core then needs another round. */
    private boolean perform(Effect effect) {
        return switch (effect.message()) {
            case ToAgent.Assign assign -> {
                start(effect.agent(), assign);
                yield false;
            }
            case ToAgent.Stop stop -> {
                Arrays.stream(stop.tasks())
                        .mapToObj(task -> active.get(new TaskId(stop.job(), task)))
                        .filter(Objects::nonNull) // all nodes of a task stop with the first
                        .forEach(task -> end(task, stop.cause()));
                yield true;
            }
            // These agents hold no backlog and no definitions, are never paused, and never lose their link.
            case ToAgent.Recall _,
                    ToAgent.Pause _,
                    ToAgent.Define _,
                    ToAgent.Forget _,
                    ToAgent.Restrain _,
                    ToAgent.Welcome _,
                    ToAgent.Deferred _,
                    ToAgent.Refused _,
                    ToAgent.Reset _ -> false;
        };
    }

    private void start(String agent, ToAgent.Assign assign) {
        boolean alone = assign.nodes().isEmpty();
        if (!alone && !assign.nodes().getFirst().agent().equals(agent)) {
            return;
        }
        List<String> agents = alone
                ? List.of(agent)
                : assign.nodes().stream().map(ToAgent.Node::agent).toList();
        Submission.Part job = part(assign.job());
        for (int i = 0; i < assign.tasks().length; i++) {
            TaskId id = new TaskId(assign.job(), assign.tasks()[i]);
            Active task = new Active(id, assign.attempts()[i], agents, now, now + runMillis(job, id.task(), agents));
            active.put(id, task);
            byEnd.add(task);
            agents.forEach(node -> crowding.add(requireNonNull(machines.get(node)), id, job));
            if (job.terms().task().preemptible()) { // only the choice of a victim depends on start times
                agents.forEach(node -> say(node, new FromAgent.Started(id.job(), id.task(), task.attempt(), now)));
            }
        }
    }

    /** A task on several nodes keeps the pace of the slowest. */
    private long runMillis(Submission.Part job, int task, List<String> agents) {
        double slowness = 0;
        for (String agent : agents) {
            slowness = Math.max(slowness, truth.slowness(job, agent));
        }
        long millis = Math.max(1, Math.round((double) job.runMillis()[task - job.firstTask()] * slowness));
        long limit = job.terms().task().timeLimitMillis();
        return limit > 0 ? Math.min(millis, limit) : millis;
    }

    /** What is left of the task takes so many times as long. */
    private void stretch(TaskId id, double factor) {
        Active old = requireNonNull(active.get(id));
        long endMillis = now + Math.max(1, Math.round((double) (old.endMillis() - now) * factor));
        Active task = new Active(id, old.attempt(), old.agents(), old.startMillis(), endMillis);
        byEnd.remove(old);
        byEnd.add(task);
        active.put(id, task);
    }

    private void end(Active task, @Nullable Cause cause) {
        active.remove(task.id());
        byEnd.remove(task);
        boolean stopped = cause != null;
        Job known = pool.job(task.id().job()).orElseThrow().job();
        for (String agent : task.agents()) {
            crowding.remove(
                    requireNonNull(machines.get(agent)),
                    task.id(),
                    part(task.id().job()));
            Attempt report = new Attempt(
                    task.id().task(),
                    task.attempt(),
                    agent,
                    stopped ? TaskState.FAILED : TaskState.SUCCEEDED,
                    cause,
                    null,
                    null,
                    task.startMillis(),
                    (now - task.startMillis()) * 1000,
                    0,
                    null,
                    Output.NONE,
                    Output.NONE,
                    Output.NONE);
            say(agent, new FromAgent.Ended(task.id().job(), List.of(report)));
        }
        Submission.Part job = part(task.id().job());
        TaskFacts facts = job.terms().task();
        runs.add(new Run(
                (int) StepIds.job(task.id().job()),
                facts.user(),
                facts.needs().cpus() * facts.nodes(),
                sinceFirstArrival(submission(task.id().job())),
                task.startMillis() - START_MILLIS,
                now - START_MILLIS,
                known.foreseenMillis(),
                known.foreseenUpperMillis(),
                stopped));
        unfinished -= stopped ? 0 : 1;
    }

    private void say(String agent, FromAgent message) {
        pool.handle(new Event.AgentSpoke(agent, List.of(message)), now);
    }
}
