import dev.dunlin.core.components.Planner;
import dev.dunlin.core.components.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Compares the component planner with the optimum, on seeded jobs. The optimum, and the time of the planner's answer, are
 * worked out here, by code that shares nothing with the planner. It fails if any job is over its target.
 *
 * <p>Usage: java -cp "target/$(head -1 target/current)/lib/*" bench/Components.java LINKS.csv [JOBS [FIRST_SEED]]
 *
 * <p>LINKS.csv has a header, and then a row for each link of a tree: a site, another, and gigabytes a second.
 */
public final class Components {
    private static final double NEVER = Double.POSITIVE_INFINITY;
    private static final double STARTUP_SECONDS_PER_LINK = 0.05;

    /** A search that is cut short still proves a lower bound, which then stands in for the optimum. */
    private static final long MOST_NODES = 20_000_000;

    /** A way is as fast as its slowest link. */
    private record Network(double[][] startup, double[][] rate) {
        static Network read(Path file) throws IOException {
            List<String[]> rows = Files.readAllLines(file).stream()
                    .skip(1)
                    .filter(line -> !line.isBlank())
                    .map(line -> line.strip().split(" *, *"))
                    .toList();
            List<String> names = rows.stream()
                    .flatMap(row -> Arrays.stream(row, 0, 2))
                    .distinct()
                    .toList();
            int sites = names.size();
            double[][] startup = new double[sites][sites];
            double[][] rate = new double[sites][sites];
            for (int site = 0; site < sites; site++) {
                Arrays.fill(startup[site], NEVER);
                startup[site][site] = 0;
                rate[site][site] = NEVER;
            }
            for (String[] row : rows) {
                int a = names.indexOf(row[0]);
                int b = names.indexOf(row[1]);
                startup[a][b] = startup[b][a] = STARTUP_SECONDS_PER_LINK;
                rate[a][b] = rate[b][a] = Double.parseDouble(row[2]);
            }
            for (int via = 0; via < sites; via++) {
                for (int a = 0; a < sites; a++) {
                    for (int b = 0; b < sites; b++) {
                        if (startup[a][via] + startup[via][b] < startup[a][b]) {
                            startup[a][b] = startup[a][via] + startup[via][b];
                            rate[a][b] = Math.min(rate[a][via], rate[via][b]);
                        }
                    }
                }
            }
            return new Network(startup, rate);
        }

        int sites() {
            return rate.length;
        }
    }

    /** @param run seconds by component and site; infinite where it may not run */
    private record Job(
            Network network, boolean together, int[] capacity, int[] cpus, double[][] run, double[][] gigabytes) {
        static Job draw(Network network, int size, boolean together, long seed) {
            SplittableRandom random = new SplittableRandom(seed);
            int sites = network.sites();
            int[] capacity = random.ints(sites, 1, 9).map(n -> 8 * n).toArray();
            double[] speed = random.doubles(sites, 0.5, 2).toArray();
            int[] cpus = random.ints(size, 0, 4).map(n -> 4 << n).toArray();
            double[][] run = new double[size][sites];
            int[] left = capacity.clone();
            for (int part = 0; part < size; part++) {
                double work = random.nextDouble(50, 300);
                int needed = cpus[part];
                int[] roomy = IntStream.range(0, sites)
                        .filter(site -> left[site] >= needed)
                        .toArray();
                int fixed = part % 6 == 0 && roomy.length > 0 ? roomy[random.nextInt(roomy.length)] : -1;
                for (int site = 0; site < sites; site++) {
                    double seconds = work / speed[site] * random.nextDouble(0.5, 1.5);
                    run[part][site] = needed > capacity[site] || (fixed >= 0 && site != fixed) ? NEVER : seconds;
                }
                if (fixed >= 0) {
                    left[fixed] -= needed;
                }
            }
            // From jobs in which data hardly counts to those in which it outweighs compute.
            double scale = 3 * Math.pow(100, random.nextDouble());
            double[][] gigabytes = new double[size][size];
            for (int a = 0; a < size; a++) {
                for (int b = a + 1; b < size; b++) {
                    boolean linked = b == a + 1 || random.nextDouble() < 1.5 / size;
                    gigabytes[a][b] = gigabytes[b][a] = linked ? scale * random.nextDouble(0.05, 1) : 0;
                }
            }
            return new Job(network, together, capacity, cpus, run, gigabytes);
        }

        int size() {
            return cpus.length;
        }

        double transfer(int a, int siteOfA, int b, int siteOfB) {
            return gigabytes[a][b] == 0
                    ? 0
                    : network.startup[siteOfA][siteOfB] + gigabytes[a][b] / network.rate[siteOfA][siteOfB];
        }

        /** The sum over components in series, and the maximum together. */
        double seconds(int[] sites) {
            double total = 0;
            for (int a = 0; a < sites.length; a++) {
                double own = run[a][sites[a]];
                int taken = 0;
                for (int b = 0; b < (together ? sites.length : a + 1); b++) {
                    own += transfer(a, sites[a], b, sites[b]);
                    taken += sites[b] == sites[a] ? cpus[b] : 0;
                }
                if (together && taken > capacity[sites[a]]) {
                    return NEVER;
                }
                total = together ? Math.max(total, own) : total + own;
            }
            return total;
        }

        Problem problem() {
            int sites = network.sites();
            List<Problem.Flow> flows = new ArrayList<>();
            for (int a = 0; a < size(); a++) {
                for (int b = a + 1; b < size(); b++) {
                    if (gigabytes[a][b] > 0) {
                        flows.add(new Problem.Flow(a, b, (long) (gigabytes[a][b] * 1e9)));
                    }
                }
            }
            List<Integer> all = IntStream.range(0, size()).boxed().toList();
            return new Problem(
                    IntStream.range(0, sites)
                            .mapToObj(a -> new Problem.Site(
                                    capacity[a],
                                    IntStream.range(0, sites)
                                            .mapToObj(b -> new Problem.Way(
                                                    network.startup[a][b] * 1000, network.rate[a][b] * 1e6))
                                            .toList()))
                            .toList(),
                    all.stream()
                            .map(part -> new Problem.Part(
                                    cpus[part],
                                    IntStream.range(0, sites)
                                            .filter(site -> run[part][site] != NEVER)
                                            .mapToObj(site -> new Problem.Bid(site, 0, run[part][site] * 1000))
                                            .toList()))
                            .toList(),
                    together
                            ? List.of(new Problem.Stage(all, List.of()))
                            : all.stream()
                                    .map(part ->
                                            new Problem.Stage(List.of(part), part == 0 ? List.of() : List.of(part - 1)))
                                    .toList(),
                    flows);
        }
    }

    private static double exhaustive(Job job, int[] sites, int part) {
        if (part == sites.length) {
            return job.seconds(sites);
        }
        double best = NEVER;
        for (int site = 0; site < job.network.sites(); site++) {
            if (job.run[part][site] != NEVER) {
                sites[part] = site;
                best = Math.min(best, exhaustive(job, sites, part + 1));
            }
        }
        return best;
    }

    /** Branch and bound. A component that is still open counts with its best site, given those that are placed. */
    private static final class Search {
        private final Job job;
        private final int[] sites;
        private final int[] room;
        private long nodes;
        private double best = NEVER;
        private double leastCutShort = NEVER;

        Search(Job job) {
            this.job = job;
            sites = new int[job.size()];
            Arrays.fill(sites, -1);
            room = job.capacity.clone();
            descend(new double[job.size()], 0);
        }

        double bound() {
            return Math.min(best, leastCutShort);
        }

        boolean exact() {
            return best <= leastCutShort;
        }

        /** What the job is known to take at least with the part there; in series, what the part adds. */
        private double cost(int part, int site, double[] spent) {
            if (job.run[part][site] == NEVER || (job.together && room[site] < job.cpus[part])) {
                return NEVER;
            }
            double own = job.run[part][site];
            double others = 0;
            for (int other = 0; other < sites.length; other++) {
                if (sites[other] >= 0 && job.gigabytes[part][other] > 0) {
                    double transfer = job.transfer(part, site, other, sites[other]);
                    own += transfer;
                    others = Math.max(others, spent[other] + transfer);
                }
            }
            return job.together ? Math.max(own, others) : own;
        }

        private double combine(double a, double b) {
            return job.together ? Math.max(a, b) : a + b;
        }

        private void descend(double[] spent, double soFar) {
            double bound = soFar;
            int next = -1;
            double[] nextCosts = {};
            double urgency = -NEVER;
            for (int part = 0; part < sites.length; part++) {
                if (sites[part] < 0) {
                    double[] costs = new double[room.length];
                    double least = NEVER;
                    int open = 0;
                    for (int site = 0; site < room.length; site++) {
                        costs[site] = cost(part, site, spent);
                        least = Math.min(least, costs[site]);
                        open += costs[site] < best ? 1 : 0;
                    }
                    bound = combine(bound, least);
                    double need = job.together || open == 1 ? 1e6 / open + least : least;
                    if (need > urgency) {
                        urgency = need;
                        next = part;
                        nextCosts = costs;
                    }
                }
            }
            if (bound >= best) {
                return;
            }
            if (next < 0) {
                best = soFar;
            } else if (++nodes > MOST_NODES) {
                leastCutShort = Math.min(leastCutShort, bound);
            } else {
                branch(next, nextCosts, spent, soFar);
            }
        }

        private void branch(int part, double[] costs, double[] spent, double soFar) {
            for (int site : IntStream.range(0, room.length)
                    .filter(each -> combine(soFar, costs[each]) < best)
                    .boxed()
                    .sorted(Comparator.comparingDouble(each -> costs[each]))
                    .toList()) {
                double[] more = spent.clone();
                more[part] = job.run[part][site];
                for (int other = 0; other < sites.length; other++) {
                    double transfer = sites[other] < 0 ? 0 : job.transfer(part, site, other, sites[other]);
                    more[part] += transfer;
                    more[other] += transfer;
                }
                sites[part] = site;
                room[site] -= job.cpus[part];
                descend(more, combine(soFar, costs[site]));
                room[site] += job.cpus[part];
                sites[part] = -1;
            }
        }
    }

    public static void main(String[] arguments) throws IOException {
        if (arguments.length == 0) {
            System.err.println("Usage: Components LINKS.csv [JOBS [FIRST_SEED]]");
            System.exit(2);
        }
        Network network = Network.read(Path.of(arguments[0]));
        int jobs = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 100;
        long first = arguments.length > 2 ? Long.parseLong(arguments[2]) : 1;
        System.out.println("components  flow      jobs  exact  optimal  mean over  worst over  planning");
        boolean met = true;
        for (int size : new int[] {6, 12}) {
            for (boolean together : new boolean[] {false, true}) {
                met &= compare(network, size, together, jobs, first) <= (size == 6 ? 0.04 : 0.10);
            }
        }
        System.exit(met ? 0 : 1);
    }

    /** Returns the worst part by which the planner is over the optimum. */
    private static double compare(Network network, int size, boolean together, int jobs, long first) {
        double[] over = new double[jobs];
        int exact = 0;
        long nanos = 0;
        long seed = first;
        for (int done = 0; done < jobs; seed++) {
            Job job = Job.draw(network, size, together, seed);
            Search search = new Search(job);
            double optimum = size == 6 ? exhaustive(job, new int[size], 0) : search.bound();
            if (Math.abs(optimum - search.bound()) > 1e-6) {
                throw new IllegalStateException("The two searches disagree for seed " + seed);
            }
            if (optimum != NEVER) { // otherwise it fits nowhere
                Problem problem = job.problem();
                nanos -= System.nanoTime();
                double seconds = Planner.plan(problem)
                        .map(result -> result.chosen().parts().stream()
                                .mapToInt(Planner.Placed::site)
                                .toArray())
                        .map(job::seconds)
                        .orElse(NEVER);
                nanos += System.nanoTime();
                if (seconds < optimum - 1e-6) {
                    throw new IllegalStateException("The planner beats the optimum for seed " + seed);
                }
                exact += search.exact() ? 1 : 0;
                over[done++] = seconds / optimum - 1;
            }
        }
        double worst = Arrays.stream(over).max().orElseThrow();
        System.out.printf(
                Locale.ROOT,
                "%10d  %-8s  %4d  %5d  %7d  %8.2f%%  %9.2f%%  %5.0f ms%n",
                size,
                together ? "together" : "series",
                jobs,
                exact,
                Arrays.stream(over).filter(part -> part < 1e-9).count(),
                100 * Arrays.stream(over).average().orElseThrow(),
                100 * worst,
                nanos / 1e6 / jobs);
        return worst;
    }
}
