package dev.dunlin.core.prediction;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.PerformanceModel;
import dev.dunlin.core.model.Fit;
import dev.dunlin.core.model.Hardware;
import dev.dunlin.core.model.Terms;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedCollection;
import java.util.SequencedMap;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Fits the model that a job names to the latest runs of its kind, whether their jobs named it or not. */
final class ModelPredictor implements Predictor {
    static final String NAME = "model";

    private static final int RUNS_KEPT = 128;
    private static final int LEAST_RUNS = 3;
    private static final int MODELS_KEPT = 4;

    /** A fit is made anew once this part of the runs has come since. */
    private static final double STALE = 0.1;

    /** What is expected of a model before its errors show, as the deviation of a logarithm. */
    private static final double USUAL_DEVIATION = 0.2;

    /** @param fit null if too few runs have the model's parameters */
    private record Fitted(Terms terms, @Nullable Fit fit, int runs, double deviation, Hardware usual, long learnt) {}

    /** The latest last. */
    private final Deque<Run> runs = new ArrayDeque<>(2);

    private final SequencedMap<PerformanceModel, Fitted> fits = new LinkedHashMap<>();
    private long learnt;
    private @Nullable DoubleUnaryOperator shape;

    @Override
    public String name() {
        return NAME;
    }

    SequencedCollection<Run> runs() {
        return runs;
    }

    /** In place of a model: how the runs' time goes with their CPUs, but for a factor. */
    DoubleUnaryOperator shape() {
        if (shape == null) {
            shape = Scaling.shape(runs);
        }
        return shape;
    }

    @Override
    public void learn(Work work, Host host, double millis) {
        runs.addLast(new Run(work, host, Math.max(millis, 0.001), 0));
        learnt++;
        shape = null;
        if (runs.size() > RUNS_KEPT) {
            runs.removeFirst();
        }
    }

    @Override
    public @Nullable Spread predict(Work work, @Nullable Host host) {
        if (work.model() == null || runs.size() < LEAST_RUNS) {
            return null;
        }
        Fitted fitted = fitted(work.model());
        double[] terms = terms(fitted.terms(), work, host == null ? fitted.usual() : Hardware.of(host.facts()));
        double millis = terms == null || fitted.fit() == null ? 0 : fitted.fit().predict(terms);
        return millis > 0 && millis < Spread.LONGEST_MILLIS ? Spread.around(millis, fitted.deviation()) : null;
    }

    private Fitted fitted(PerformanceModel model) {
        Fitted fitted = fits.get(model);
        if (fitted == null || (double) (learnt - fitted.learnt()) > STALE * fitted.runs()) {
            fitted = fit(fitted == null ? new Terms(model) : fitted.terms());
            fits.putLast(model, fitted);
            if (fits.size() > MODELS_KEPT) {
                fits.pollFirstEntry();
            }
        }
        return fitted;
    }

    private Fitted fit(Terms terms) {
        List<Fit.Sample> samples = new ArrayList<>();
        List<Hardware> machines = new ArrayList<>();
        for (Run run : runs) {
            machines.add(Hardware.of(run.host().facts()));
            double[] values = terms(terms, run.work(), machines.getLast());
            if (values != null) {
                samples.add(new Fit.Sample(values, run.millis()));
            }
        }
        machines.sort((a, b) -> Double.compare(a.speed(), b.speed()));
        Hardware usual = machines.get(machines.size() / 2);
        if (samples.size() < LEAST_RUNS) {
            return new Fitted(terms, null, 0, 0, usual, learnt);
        }
        Fit fit = Fit.robust(samples);
        return new Fitted(terms, fit, samples.size(), deviation(fit, samples), usual, learnt);
    }

    /** Each factor in use has hidden the error of one run. A run that is far off counts as one that is off by e. */
    private static double deviation(Fit fit, List<Fit.Sample> samples) {
        double squares = USUAL_DEVIATION * USUAL_DEVIATION;
        for (Fit.Sample sample : samples) {
            squares += Math.min(1, Math.pow(Math.log(fit.predict(sample.terms()) / sample.time()), 2));
        }
        return Math.sqrt(squares / Math.max(1, samples.size() - fit.factorsInUse() + 1));
    }

    /** Null if the formulas come to nothing for this task, as when it lacks a parameter. */
    private static double @Nullable [] terms(Terms terms, Work work, Hardware hardware) {
        Map<String, Double> values = new HashMap<>(work.parameters());
        values.putIfAbsent(Terms.INPUT_BYTES, (double) work.inputBytes());
        if (!values.keySet().containsAll(terms.inputs())) {
            return null;
        }
        try {
            return terms.of(values, work.cpus(), hardware);
        } catch (DunlinException outOfBounds) {
            return null;
        }
    }
}
