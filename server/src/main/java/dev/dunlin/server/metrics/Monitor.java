package dev.dunlin.server.metrics;

import dev.dunlin.api.Activity;
import dev.dunlin.api.DunlinException;
import dev.dunlin.core.Census;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.engine.Round;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads the metrics when asked to, and samples the pool's activity by itself. An embedded server has none. */
public final class Monitor implements AutoCloseable {
    private static final long INTERVAL_MILLIS = 2000;

    /** A census of a long queue is used again for this many times as long as it took, which bounds its share of the engine. */
    private static final int CENSUS_REST = 200;

    private static final long CHEAP_NANOS = 1_000_000;

    private final Engine engine;
    private final Tally tally = new Tally();
    private final Timeline timeline = new Timeline(System.currentTimeMillis());
    private final CountDownLatch closed = new CountDownLatch(1);

    // The engine's turn guards these two.
    private @Nullable Census census;
    private long censusDueAtNanos;

    /** Comes before the engine's start, so that it misses no round. */
    public Monitor(Engine engine) {
        this.engine = engine;
        engine.listen(tally);
    }

    /** @param address tells this server's bean from those of others in the same JVM */
    public void start(URI address) {
        Thread.ofPlatform().name("dunlin-monitor").daemon().start(() -> run(address));
    }

    private void run(URI address) {
        // JMX is slow to load, so it waits until the server is up.
        if (rest()) {
            try (MetricsBean _ = new MetricsBean(address, this::metrics)) {
                do {
                    sample();
                } while (rest());
            }
        }
    }

    private boolean rest() {
        try {
            return !closed.await(INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private void sample() {
        try {
            engine.query(round -> {
                timeline.add(round.now(), tally.ended(), tally.failures(), census(round));
                return true;
            });
        } catch (DunlinException e) {
            // It stands by, which leaves a gap.
        }
    }

    private Census census(Round round) {
        long began = System.nanoTime();
        if (census == null || began - censusDueAtNanos >= 0) {
            census = round.pool().census(round.now());
            censusDueAtNanos = began + CENSUS_REST * Math.max(0, System.nanoTime() - began - CHEAP_NANOS);
        }
        return census;
    }

    public Activity activity(long afterMillis) {
        return new Activity(INTERVAL_MILLIS, timeline.after(afterMillis));
    }

    /** Without those of the pool while this server stands by, so that a sum over all servers is right. */
    public List<Metric> metrics() {
        List<Metric> all = new ArrayList<>(ofPool());
        all.add(Metric.of("dunlin_server_active", "1 on the active server, 0 on one that stands by.", !all.isEmpty()));
        all.add(Metric.of("dunlin_store_full", "1 if the store has run out of room.", engine.full()));
        all.addAll(tally.metrics());
        all.addAll(Gauges.ofProcess());
        return all;
    }

    private List<Metric> ofPool() {
        try {
            return engine.query(round -> Gauges.ofPool(round, census(round)));
        } catch (DunlinException e) {
            return List.of();
        }
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
