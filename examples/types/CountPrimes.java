import dev.dunlin.api.task.Task;
import dev.dunlin.api.task.TaskContext;
import java.nio.ByteBuffer;
import java.util.stream.LongStream;

/** Counts the primes below a number. An attempt that is stopped or lost leaves a checkpoint, and the next goes on from it. */
public final class CountPrimes implements Task {
    @Override
    public void run(TaskContext context) throws InterruptedException {
        long below = context.integer("below");
        long stride = Math.max(context.integer("stride"), 1);
        ByteBuffer saved = ByteBuffer.wrap(context.checkpoint().orElse(new byte[16]));
        long next = saved.getLong();
        long count = saved.getLong();
        context.log("Starting at " + next + ".");

        while (next < below) {
            context.awaitResume(); // it also throws once the attempt is stopped
            long end = next + Math.min(stride, below - next);
            count += LongStream.range(next, end).filter(CountPrimes::isPrime).count();
            next = end;
            context.saveCheckpoint(
                    ByteBuffer.allocate(16).putLong(next).putLong(count).array());
            context.progress((double) next / below, count + " primes");
        }
        context.output("count", count);
    }

    private static boolean isPrime(long n) {
        return n > 1 && LongStream.rangeClosed(2, (long) Math.sqrt((double) n)).noneMatch(d -> n % d == 0);
    }
}
