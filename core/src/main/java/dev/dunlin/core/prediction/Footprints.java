package dev.dunlin.core.prediction;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The peak memory of one user's tasks of one kind. Nothing is decided by it, so it is learnt from the kept runs only when
 * someone asks, by predictors that take kilobytes for milliseconds.
 */
public final class Footprints {
    public record Footprint(long medianBytes, long upperBytes) {}

    private final Track track = new Track(List.of(new RecentHistory(), new Regression()));

    public Footprints(List<KeptRun> runs) {
        for (KeptRun kept : runs) {
            Run run = kept.run();
            if (run.peakMemoryBytes() > 0) {
                Host anywhere = new Host("", Map.of(), 0);
                track.learn(new Run(undeclared(run.work()), anywhere, run.peakMemoryBytes() / 1024.0, 0), 0);
            }
        }
    }

    /** For any one of these tasks. Empty if none like them was measured. */
    public Optional<Footprint> of(List<Work> tasks) {
        Prediction kilobytes = Mixture.of(tasks.stream()
                .map(work -> track.predict(undeclared(work), null))
                .toList());
        return kilobytes.known()
                ? Optional.of(new Footprint(kilobytes.medianMillis() << 10, kilobytes.upperMillis() << 10))
                : Optional.empty();
    }

    private static Work undeclared(Work work) {
        return new Work(work.user(), work.kind(), work.cpus(), work.nodes(), 0, work.inputBytes(), work.parameters());
    }
}
