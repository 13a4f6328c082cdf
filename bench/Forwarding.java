import dev.dunlin.client.Dunlin;
import dev.dunlin.client.JobFuture;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.logging.LogManager;
import java.util.stream.IntStream;
import org.jspecify.annotations.NullMarked;

/** The same functions on the same agent, by turns from its own pool and from another. Run it through bench/forwarding. */
@NullMarked
public final class Forwarding {
    private static final int RUNS = 3;

    private Forwarding() {}

    public static void main(String[] args) {
        LogManager.getLogManager().reset(); // each forwarded job is warned that it waits for another pool
        List<Integer> numbers =
                IntStream.range(0, Integer.parseInt(args[0])).boxed().toList();
        double[] local = new double[RUNS];
        double[] forwarded = new double[RUNS];
        try (Dunlin lender = Dunlin.connect();
                Dunlin borrower = Dunlin.connect(Path.of(args[1]))) {
            rate(lender, numbers, false); // to warm up
            rate(borrower, numbers, true);
            for (int run = 0; run < RUNS; run++) {
                local[run] = rate(lender, numbers, false);
                forwarded[run] = rate(borrower, numbers, true);
                System.out.printf("run %d: %,.0f local, %,.0f forwarded%n", run + 1, local[run], forwarded[run]);
            }
        }
        double ratio = median(forwarded) / median(local);
        System.out.printf(
                "functions/s: %,.0f local, %,.0f forwarded; the ratio is %.2f, and should be at least 0.33%n",
                median(local), median(forwarded), ratio);
        System.exit(ratio >= 1.0 / 3 ? 0 : 1);
    }

    /** From the submission to the last result, so with the search for a lender and the opening of the loan. */
    private static double rate(Dunlin pool, List<Integer> numbers, boolean forwarded) {
        long start = System.nanoTime();
        JobFuture<List<Integer>> job = pool.map(numbers, n -> n);
        List<Integer> results = job.join();
        double seconds = (System.nanoTime() - start) / 1e9;
        String agent = pool.job(job.jobId()).attempts(1).get(0).agent();
        if (!results.equals(numbers) || agent.endsWith("@lender") != forwarded) {
            throw new IllegalStateException("the results are wrong, or " + agent + " should not have run them");
        }
        return numbers.size() / seconds;
    }

    private static double median(double[] rates) {
        return Arrays.stream(rates).sorted().toArray()[rates.length / 2];
    }
}
