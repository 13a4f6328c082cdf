package dev.dunlin.core.prediction;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How far each group of runs, such as those on one machine, lies from a curve. A group's offset is believed only as far
 * as groups differ by more than the runs within one do.
 */
record Offsets(Map<Integer, Double> byGroup) {
    static final Offsets NONE = new Offsets(Map.of());

    private static final int LEAST_REPEATS = 2;

    static Offsets of(int[] groups, double[] errors) {
        Map<Integer, List<Double>> members = new HashMap<>();
        double[] steps = new double[errors.length];
        int repeats = 0;
        for (int run = 0; run < errors.length; run++) {
            List<Double> earlier = members.computeIfAbsent(groups[run], _ -> new ArrayList<>());
            if (!earlier.isEmpty()) {
                steps[repeats++] = errors[run] - earlier.getLast();
            }
            earlier.add(errors[run]);
        }
        if (members.size() < 2 || repeats < LEAST_REPEATS) {
            return NONE;
        }
        double within = Math.pow(Robust.deviation(Arrays.copyOf(steps, repeats)), 2) / 2 + 1e-6;
        Map<Integer, Double> medians = new HashMap<>();
        double between = 0;
        double chance = 0;
        for (Map.Entry<Integer, List<Double>> group : members.entrySet()) {
            double median = Robust.median(
                    group.getValue().stream().mapToDouble(error -> error).toArray());
            medians.put(group.getKey(), median);
            between += median * median / members.size();
            chance += within / group.getValue().size() / members.size();
        }
        if (between < 3 * chance) {
            return NONE;
        }
        double real = between - chance;
        members.forEach((group, own) -> medians.merge(group, real / (real + within / own.size()), (a, b) -> a * b));
        return new Offsets(medians);
    }

    boolean any() {
        return !byGroup.isEmpty();
    }

    boolean knows(int group) {
        return byGroup.containsKey(group);
    }

    double of(int group) {
        return byGroup.getOrDefault(group, 0.0);
    }

    /** What is left of each value without its group's offset. */
    double[] removeFrom(double[] values, int[] groups) {
        double[] left = new double[values.length];
        Arrays.setAll(left, run -> values[run] - of(groups[run]));
        return left;
    }
}
