package dev.dunlin.core.prediction;

import org.jspecify.annotations.Nullable;

/** What has been learnt of one user's tasks of one kind. */
final class Track {
    private final Predictor history = new RecentHistory();
    private final Calibration calibration = new Calibration();

    Prediction predict(Work work, @Nullable Host host) {
        Spread spread = history.predict(work, host);
        if (spread == null) {
            return Prediction.declared(work.declaredMillis());
        }
        long medianMillis = Math.max(1, Math.round(spread.median()));
        return new Prediction(
                medianMillis, Math.max(medianMillis, calibration.upperMillis(spread, work)), history.name(), spread);
    }

    void learn(Work work, Host host, double millis) {
        history.learn(work, host, millis);
    }
}
