package dev.dunlin.core.prediction;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has been learnt of one user's tasks of one kind. Each predictor is scored on a run before it learns from it. The
 * first that can say is used, unless a later one has beaten it.
 */
final class Track {
    static final int RUNS_KEPT = 256;

    private static final double LEAST_MILLIS = 0.001;

    private static final class Entrant {
        final Predictor predictor;
        final Calibration calibration = new Calibration();

        /** Against each earlier entrant. */
        final List<Duel> duels;

        /** The same, on runs that went to another machine than the one before. */
        final List<Duel> duelsAcrossMachines;

        Entrant(Predictor predictor, int earlier) {
            this.predictor = predictor;
            duels = Stream.generate(Duel::new).limit(earlier).toList();
            duelsAcrossMachines = Stream.generate(Duel::new).limit(earlier).toList();
        }

        boolean beats(int earlier, @Nullable Host host) {
            return duels.get(earlier).won()
                    || (host != null && duelsAcrossMachines.get(earlier).won());
        }
    }

    private final List<Entrant> entrants = new ArrayList<>();
    private @Nullable String lastHost;

    /** @param predictors the simplest first */
    Track(List<Predictor> predictors) {
        predictors.forEach(predictor -> entrants.add(new Entrant(predictor, entrants.size())));
    }

    Prediction predict(Work work, @Nullable Host host) {
        int best = 0;
        Spread spread = null;
        for (int i = 0; i < entrants.size(); i++) {
            Entrant entrant = entrants.get(i);
            Spread own = spread == null || entrant.beats(best, host) ? entrant.predictor.predict(work, host) : null;
            if (own != null) {
                best = i;
                spread = own;
            }
        }
        if (spread == null) {
            return Prediction.declared(work.declaredMillis());
        }
        Entrant chosen = entrants.get(best);
        long medianMillis = Math.max(1, Math.round(spread.median()));
        long upperMillis = Math.max(medianMillis, chosen.calibration.upperMillis(spread, work));
        return new Prediction(medianMillis, upperMillis, chosen.predictor.name(), spread);
    }

    void learn(Run run) {
        score(run);
        lastHost = run.host().name();
        entrants.forEach(entrant -> entrant.predictor.learn(run.work(), run.host(), run.millis()));
    }

    private void score(Run run) {
        boolean moved = !run.host().name().equals(lastHost);
        double millis = Math.max(LEAST_MILLIS, run.millis());
        double[] medians = new double[entrants.size()];
        for (int i = 0; i < medians.length; i++) {
            Entrant entrant = entrants.get(i);
            Spread spread = entrant.predictor.predict(run.work(), run.host());
            if (spread == null || !Double.isFinite(spread.median())) {
                continue;
            }
            medians[i] = Math.max(LEAST_MILLIS, spread.median());
            for (int earlier = 0; earlier < i; earlier++) {
                if (medians[earlier] > 0) {
                    entrant.duels.get(earlier).score(medians[earlier], medians[i], millis);
                    if (moved) {
                        entrant.duelsAcrossMachines.get(earlier).score(medians[earlier], medians[i], millis);
                    }
                }
            }
        }
    }
}
