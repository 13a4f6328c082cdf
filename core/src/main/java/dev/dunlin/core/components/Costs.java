package dev.dunlin.core.components;

import static java.util.Objects.requireNonNull;

import dev.dunlin.core.components.Problem.Bid;
import dev.dunlin.core.components.Problem.Flow;
import dev.dunlin.core.components.Problem.Stage;
import dev.dunlin.core.components.Problem.Way;
import java.util.Arrays;
import java.util.List;

/**
 * Times one placement after another, in arrays that it reuses. A stage lasts as long as its slowest part, and the job
 * as long as its longest chain of stages, or as its busiest site needs for all its work.
 */
final class Costs {
    final double[] start;
    final double[] transfer;

    /** The CPUs that stages lack on their sites. A placement is possible only if it is 0. */
    double excess;

    double millis;

    /** The mean time of a part. It tells apart placements whose slowest parts are equally slow. */
    double meanMillis;

    private final Bid[][] bids;
    private final Way[][] ways;
    private final Flow[] flows;
    private final int[][] members;
    private final int[][] after;
    private final int[] stageOf;
    private final double[] cpus;
    private final double[] capacity;
    private final double[] finish;
    private final double[] taken;
    private final double[] work;

    Costs(Problem problem) {
        int parts = problem.parts().size();
        int sites = problem.sites().size();
        bids = new Bid[parts][sites];
        for (int part = 0; part < parts; part++) {
            for (Bid bid : problem.parts().get(part).bids()) {
                bids[part][bid.site()] = bid;
            }
        }
        ways = problem.sites().stream()
                .map(site -> site.ways().toArray(Way[]::new))
                .toArray(Way[][]::new);
        flows = problem.flows().toArray(Flow[]::new);
        members = problem.stages().stream().map(Stage::parts).map(Costs::ints).toArray(int[][]::new);
        after = problem.stages().stream().map(Stage::after).map(Costs::ints).toArray(int[][]::new);
        stageOf = new int[parts];
        for (int stage = 0; stage < members.length; stage++) {
            for (int part : members[stage]) {
                stageOf[part] = stage;
            }
        }
        cpus = problem.parts().stream().mapToDouble(Problem.Part::cpus).toArray();
        capacity = problem.sites().stream().mapToDouble(Problem.Site::cpus).toArray();
        start = new double[parts];
        transfer = new double[parts];
        finish = new double[members.length];
        taken = new double[sites];
        work = new double[sites];
    }

    private static int[] ints(List<Integer> numbers) {
        return numbers.stream().mapToInt(Integer::intValue).toArray();
    }

    /** What one {@link #time} takes, roughly. */
    int effort() {
        return start.length
                + flows.length
                + work.length
                + Arrays.stream(after).mapToInt(each -> each.length).sum();
    }

    boolean allows(int part, int site) {
        return bids[part][site] != null;
    }

    double runMillis(int part, int site) {
        return requireNonNull(bids[part][site]).runMillis();
    }

    /** @param sites for each part, one that it {@link #allows} */
    void time(int[] sites) {
        Arrays.fill(transfer, 0);
        Arrays.fill(work, 0);
        for (Flow flow : flows) {
            boolean exchange = stageOf[flow.from()] == stageOf[flow.to()];
            if (!exchange || sites[flow.from()] != sites[flow.to()]) {
                double spent = ways[sites[flow.from()]][sites[flow.to()]].millis(flow.bytes());
                transfer[flow.to()] += spent;
                transfer[flow.from()] += exchange ? spent : 0;
            }
        }
        excess = 0;
        millis = 0;
        meanMillis = 0;
        for (int stage = 0; stage < members.length; stage++) {
            timeStage(stage, sites);
            if (members[stage].length > 1) {
                fit(members[stage], sites);
            }
        }
        for (double busy : work) {
            millis = Math.max(millis, busy);
        }
    }

    private void timeStage(int stage, int[] sites) {
        double begin = 0;
        for (int earlier : after[stage]) {
            begin = Math.max(begin, finish[earlier]);
        }
        double length = 0;
        for (int part : members[stage]) {
            int site = sites[part];
            Bid bid = bids[part][site];
            begin = Math.max(begin, bid.waitMillis());
            length = Math.max(length, transfer[part] + bid.runMillis());
            meanMillis += (transfer[part] + bid.runMillis()) / sites.length;
            work[site] +=
                    cpus[part] >= capacity[site] ? bid.runMillis() : bid.runMillis() * cpus[part] / capacity[site];
        }
        for (int part : members[stage]) {
            start[part] = begin;
        }
        finish[stage] = begin + length;
        millis = Math.max(millis, finish[stage]);
    }

    private void fit(int[] parts, int[] sites) {
        for (int part : parts) {
            taken[sites[part]] += cpus[part];
        }
        for (int part : parts) {
            double over = taken[sites[part]] - capacity[sites[part]];
            excess += over > 1e-6 ? over : 0; // fractions of CPUs do not add up exactly
            taken[sites[part]] = 0;
        }
    }
}
