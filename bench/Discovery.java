import dev.dunlin.api.DiscoveryStrategy;
import dev.dunlin.simulator.federation.FederationRun;
import dev.dunlin.simulator.federation.Model;
import dev.dunlin.simulator.federation.Outcome;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;

/**
 * Counts the messages that a request for other pools takes, in simulated trees of several shapes and sizes. It fails if
 * their mean is above twice the tree's depth, or if a request is not served that could be. The strategy is the default
 * without its cache, which would answer most of these requests in one message.
 *
 * <p>Usage: java -cp "target/$(head -1 target/current)/lib/*" bench/Discovery.java
 */
public final class Discovery {
    private static final int STEPS = 5;
    private static final int ASKERS = 100;
    private static final int RARE_SERVICES = 40;
    private static final Model.Plan PLAN = Model.Plan.of(DiscoveryStrategy.DEFAULT.with("cache", "off"));

    private Discovery() {}

    public static void main(String[] args) {
        boolean held = true;
        System.out.println("Messages for each request, and in brackets the links that they crossed.");
        System.out.println(
                "| tree | pools | depth | common | rare | too large | unknown | upkeep for each pool and step |");
        Map<String, IntUnaryOperator> shapes = new LinkedHashMap<>();
        for (int children : List.of(2, 10, 100)) {
            shapes.put(children + " children each", pool -> (pool - 1) / children);
        }
        // Each joins one of the first fifth of those before it, which gives uneven branches.
        shapes.put("random", pool -> new SplittableRandom(pool).nextInt(1 + pool / 5));
        for (var shape : shapes.entrySet()) {
            for (int size : List.of(100, 1000, 10_000)) {
                held &= measure(shape.getKey(), size, shape.getValue());
            }
        }
        System.exit(held ? 0 : 1);
    }

    private static boolean measure(String shape, int size, IntUnaryOperator parentOf) {
        List<Model.Member> members = new ArrayList<>();
        int[] depths = new int[size];
        int depth = 0;
        for (int pool = 0; pool < size; pool++) {
            members.add(new Model.Member("p" + pool, pool == 0 ? null : "p" + parentOf.applyAsInt(pool)));
            depths[pool] = pool == 0 ? 0 : depths[parentOf.applyAsInt(pool)] + 1;
            depth = Math.max(depth, depths[pool]);
        }
        List<String> all = members.stream().map(Model.Member::name).toList();
        List<Model.Service> services = new ArrayList<>();
        services.add(new Model.Service("hpc", 0, 1000, 5, 1, STEPS + 1, 0, new Model.Where(all, 20)));
        List<Model.Request> rare = new ArrayList<>();
        for (int i = 0; i < RARE_SERVICES; i++) {
            // More of them than a table can name, each in a single pool.
            services.add(new Model.Service("rare" + i, 1, 1, 0, 1, STEPS + 1, 0, some(all, 1)));
            rare.add(new Model.Request("rare" + i, 1, 1, 0, some(all, 3)));
        }
        List<List<Model.Request>> workloads = List.of(
                List.of(new Model.Request("hpc", 500, 1, 0, some(all, ASKERS))),
                rare,
                List.of(new Model.Request("hpc", 1000, 1, 0, some(all, ASKERS))),
                List.of(new Model.Request("nothing", 1, 1, 0, some(all, ASKERS))));
        boolean held = true;
        double upkeep = 0;
        StringBuilder row = new StringBuilder(String.format(Locale.ROOT, "| %s | %,d | %d |", shape, size, depth));
        for (int i = 0; i < workloads.size(); i++) {
            Outcome outcome = FederationRun.total(
                    new Model(1, STEPS, 1000, members, services, workloads.get(i), List.of()), PLAN);
            double messages = 1 / outcome.speed();
            held &= messages <= 2 * depth && outcome.served() == (i < 2 ? outcome.requests() : 0);
            upkeep = outcome.advertising() / (double) size / STEPS;
            row.append(String.format(
                    Locale.ROOT, " %.1f (%.1f) |", messages, outcome.links() / (double) outcome.requests()));
        }
        System.out.printf(Locale.ROOT, "%s %.2f |%s%n", row, upkeep, held ? "" : " FAILED");
        return held;
    }

    private static Model.Where some(List<String> pools, int count) {
        return new Model.Where(pools, 100.0 * count / pools.size());
    }
}
