package dev.dunlin.agent.run;

import static java.util.Objects.requireNonNull;

import dev.dunlin.agent.process.LaunchException;
import dev.dunlin.agent.work.Ticket;
import dev.dunlin.agent.worker.WorkerWire;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.task.TaskRun;
import dev.dunlin.api.task.TaskType;
import dev.dunlin.api.task.TypeCall;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.StepIds;
import java.util.List;
import java.util.Map;

/** Runs the tasks of an uploaded type in worker JVMs, one by one, since each has its own provisions and hooks. */
final class TypeRunner implements Runner {
    private final RunningJob job;
    private final Workers workers;
    private final TaskType type;
    private final Preparation preparation;
    private final long heapBytes;

    TypeRunner(RunningJob job, Workers workers, Resources agent) {
        this.job = job;
        this.workers = workers;
        type = requireNonNull(job.definition().uploadedType());
        preparation = new Preparation(job);
        heapBytes = JavaRunner.heapBytes(job.options(), agent);
    }

    @Override
    public int descriptors() {
        return JavaRunner.DESCRIPTORS;
    }

    @Override
    public void run(Slot slot, Map<String, String> environment) {
        for (List<Ticket> batch = slot.take(1); !batch.isEmpty(); batch = slot.take(1)) {
            try {
                attempt(batch.getFirst(), slot, environment);
            } catch (LaunchException e) {
                slot.ended(List.of(
                        new Recording(job, batch.getFirst(), slot).notLaunched(String.valueOf(e.getMessage()))));
            }
        }
    }

    private void attempt(Ticket ticket, Slot slot, Map<String, String> shared) throws LaunchException {
        try (Preparation.Setup setup = preparation.begin(ticket)) {
            Preparation.Given given = setup.provide(shared, ticket.attempt() > 1);
            var call = new WorkerWire.Call(
                    type,
                    new TaskRun.Numbers(StepIds.job(job.id()), ticket.task(), ticket.attempt()),
                    parameters(given.command()),
                    given.provisions().checkpoint());
            Worker.Kind kind = new Worker.Kind(
                    List.of(requireNonNull(type.jar())),
                    job.account(),
                    setup.directory(),
                    given.environment(),
                    heapBytes,
                    (int) Math.ceil(job.options().cpus()));
            Worker worker = job.startPatiently(ticket, () -> workers.acquire(kind, ticket));
            new BatchRun(job, slot, worker, workers, List.of(ticket), new TypedTask(job, ticket, slot, call, setup))
                    .run();
        }
    }

    /** Values from other steps, and those that were changed since the submission, are checked only here. */
    private Map<String, String> parameters(List<String> words) throws LaunchException {
        try {
            return type.check(TypeCall.parse(words.subList(1, words.size())));
        } catch (DunlinException e) {
            throw Preparation.refusal(e);
        }
    }
}
