import dev.dunlin.client.Dunlin;
import dev.dunlin.client.JobFuture;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.NullMarked;

/**
 * Counts the primes below a limit, with a task for each segment of a sieve. Agents get this class with the tasks.
 *
 * <pre>java -cp "$(./dunlin classpath)" examples/Primes.java 1000000000</pre>
 */
@NullMarked
public final class Primes {
    private static final int SEGMENT_LENGTH = 5_000_000;

    /** The numbers from {@code start} up to, but not including, {@code end}. */
    record Segment(long start, long end) implements Serializable {
        long countPrimes() {
            BitSet composite = new BitSet();
            for (long factor = 2; factor * factor < end; factor += factor == 2 ? 1 : 2) {
                long first = Math.max(factor * factor, (start + factor - 1) / factor * factor);
                for (long multiple = first; multiple < end; multiple += factor) {
                    composite.set((int) (multiple - start));
                }
            }
            return end - start - composite.cardinality();
        }
    }

    private Primes() {}

    public static void main(String[] args) {
        long limit = args.length > 0 ? Long.parseLong(args[0]) : 1_000_000_000;
        List<Segment> segments = LongStream.iterate(2, start -> start < limit, start -> start + SEGMENT_LENGTH)
                .mapToObj(start -> new Segment(start, Math.min(start + SEGMENT_LENGTH, limit)))
                .toList();

        try (Dunlin dunlin = Dunlin.connect()) {
            JobFuture<List<Long>> counts = dunlin.map(segments, Segment::countPrimes);
            System.err.println("Job " + counts.jobId() + " has " + segments.size() + " tasks.");
            long primes = counts.join().stream().mapToLong(Long::longValue).sum();
            System.out.println("There are " + primes + " primes below " + limit + ".");
        }
    }
}
