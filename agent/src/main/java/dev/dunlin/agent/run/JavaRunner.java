package dev.dunlin.agent.run;

import static java.util.Objects.requireNonNull;

import dev.dunlin.agent.process.LaunchException;
import dev.dunlin.agent.work.Ticket;
import dev.dunlin.api.Options;
import dev.dunlin.protocol.Resources;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Runs a job's functions in worker JVMs. A worker runs one task at a time, so whatever a task does to its JVM harms no
 * other. Quick tasks go to it in batches, since a thread switch would cost more than they do.
 */
final class JavaRunner implements Runner {
    static final int DESCRIPTORS = 11;

    private static final int LARGEST_BATCH = 1024;
    private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(4);
    private static final long TIGHT_LIMIT_MILLIS = 2000;
    private static final long SMALLEST_HEAP_BYTES = 16 << 20;
    private static final long SMALLEST_DEFAULT_HEAP_BYTES = 256 << 20;

    private final RunningJob job;
    private final Workers workers;
    private final long heapBytes;
    private volatile long nanosPerTask = BATCH_NANOS;

    JavaRunner(RunningJob job, Workers workers, Resources agent) {
        this.job = job;
        this.workers = workers;
        heapBytes = heapBytes(job.options(), agent);
    }

    static long heapBytes(Options job, Resources agent) {
        // Without a stated need, a task gets the same share of the agent's memory as it has of its CPUs.
        long share = (long) (agent.memoryBytes() * 0.75 * job.cpus() / agent.cpus());
        long stated = job.memoryBytes();
        return stated > 0 ? Math.max(stated, SMALLEST_HEAP_BYTES) : Math.max(share, SMALLEST_DEFAULT_HEAP_BYTES);
    }

    @Override
    public int descriptors() {
        return DESCRIPTORS;
    }

    @Override
    public void run(Slot slot, Map<String, String> environment) {
        Worker.Kind kind = new Worker.Kind(
                requireNonNull(job.definition().java()).classPath(),
                job.account(),
                job.directory(),
                environment,
                heapBytes,
                (int) Math.ceil(job.options().cpus()));
        for (List<Ticket> batch = take(slot); !batch.isEmpty(); batch = take(slot)) {
            Ticket first = batch.getFirst();
            try {
                Worker worker = job.startPatiently(first, () -> workers.acquire(kind, first));
                long before = System.nanoTime();
                int done = new BatchRun(job, slot, worker, workers, batch, null).run();
                nanosPerTask = Math.max((System.nanoTime() - before) / done, 1);
            } catch (LaunchException e) {
                slot.putBack(batch.subList(1, batch.size()));
                slot.ended(List.of(new Recording(job, first, slot).notLaunched(String.valueOf(e.getMessage()))));
            }
        }
    }

    private List<Ticket> take(Slot slot) {
        // The agent hears late of progress within a batch, so it could not hold its tasks to a tight limit.
        long limitMillis = job.options().timeLimitMillis();
        boolean tight = limitMillis > 0 && limitMillis < TIGHT_LIMIT_MILLIS;
        return slot.take(tight ? 1 : Math.clamp(BATCH_NANOS / nanosPerTask, 1, LARGEST_BATCH));
    }
}
