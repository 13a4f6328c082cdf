package dev.dunlin.core.prediction;

import dev.dunlin.core.model.Fit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedCollection;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * How a task's time goes with its number of CPUs.
 *
 * @param millis by the CPUs on all of its nodes
 * @param measured whether runs with different numbers lie behind it. Otherwise it is a cautious guess.
 * @param onlyCpus the number that all runs had; 0 if they had several, or there were none
 */
public record Scaling(DoubleUnaryOperator millis, boolean measured, double onlyCpus) {

    /** With nothing to weigh a wait against, a task is taken to be too short for any. */
    private static final double UNKNOWN_MILLIS = 100;

    private static final int PASSES = 30;

    /** What, besides its CPUs, makes one task longer than another. */
    private record Size(Map<String, Double> parameters, long inputBytes) {}

    /** @param work with the fewest CPUs that it can have, which are those that its user's estimate is for */
    static Scaling of(Work work, ModelPredictor models, Function<Work, Prediction> predictions) {
        SequencedCollection<Run> runs = models.runs();
        double knownCpus = runs.isEmpty() ? work.cpus() : runs.getLast().work().cpus();
        Prediction known = predictions.apply(work.withCpus(knownCpus));
        double knownMillis = known.known() ? (double) known.medianMillis() : UNKNOWN_MILLIS;
        if (counts(runs) < 2) {
            // If half of the work can be shared, more CPUs are worth having, but never worth another round of tasks.
            return through(
                    knownCpus, knownMillis, cpus -> 1 + work.cpus() / cpus, false, runs.isEmpty() ? 0 : knownCpus);
        }
        if (known.basis().equals(ModelPredictor.NAME)) {
            return new Scaling(
                    cpus -> {
                        Spread spread = models.predict(work.withCpus(cpus), null);
                        return spread == null ? Spread.LONGEST_MILLIS : spread.median();
                    },
                    true,
                    0);
        }
        return through(knownCpus, knownMillis, models.shape(), true, 0);
    }

    private static Scaling through(
            double cpus, double millis, DoubleUnaryOperator shape, boolean measured, double onlyCpus) {
        double factor = millis / shape.applyAsDouble(cpus);
        return new Scaling(count -> factor * shape.applyAsDouble(count), measured, onlyCpus);
    }

    private static long counts(Collection<Run> runs) {
        return runs.stream().mapToDouble(run -> run.work().cpus()).distinct().count();
    }

    /** A serial part, a part that the CPUs share, and a cost for each of them, which two counts cannot tell. */
    private static double[] terms(double cpus, long counts) {
        return new double[] {1, 1 / cpus, counts > 2 ? cpus : 0};
    }

    /**
     * Runs of one size tell best what CPUs do, so where there are such, only they count. Each size gets a scale of its
     * own, and scales and shape are fitted in turn.
     */
    static DoubleUnaryOperator shape(Collection<Run> runs) {
        List<List<Run>> sizes = runs.stream()
                .collect(Collectors.groupingBy(
                        run -> new Size(run.work().parameters(), run.work().inputBytes()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .filter(alike -> counts(alike) > 1)
                .toList();
        List<List<Run>> groups = sizes.isEmpty() ? List.of(List.copyOf(runs)) : sizes;
        long counts = counts(groups.stream().flatMap(List::stream).toList());
        DoubleUnaryOperator shape = _ -> 1;
        for (int pass = 0; pass < (sizes.size() > 1 ? PASSES : 1); pass++) {
            List<Fit.Sample> samples = new ArrayList<>();
            for (List<Run> alike : groups) {
                double scale = scale(alike, shape);
                alike.forEach(
                        run -> samples.add(new Fit.Sample(terms(run.work().cpus(), counts), run.millis() / scale)));
            }
            Fit fit = Fit.robust(samples);
            shape = cpus -> fit.predict(terms(cpus, counts));
        }
        return shape;
    }

    private static double scale(List<Run> runs, DoubleUnaryOperator shape) {
        return Math.exp(runs.stream()
                .mapToDouble(run ->
                        Math.log(run.millis() / shape.applyAsDouble(run.work().cpus())))
                .average()
                .orElseThrow());
    }
}
