package dev.dunlin.cli.faults;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** True time, which no machine can read, and the one source of chance. */
final class World {
    private static final boolean TRACE = Boolean.getBoolean("faults.trace");

    private record Happening(long atMillis, long order, Runnable action) {}

    private final PriorityQueue<Happening> future =
            new PriorityQueue<>(Comparator.comparingLong(Happening::atMillis).thenComparingLong(Happening::order));
    private final Random random;
    private long now;
    private long scheduled;

    World(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L); // neighbouring seeds would start alike
    }

    long now() {
        return now;
    }

    void at(long millis, Runnable action) {
        future.add(new Happening(Math.max(millis, now), scheduled++, action));
    }

    void after(long millis, Runnable action) {
        at(now + millis, action);
    }

    void run(long millis) {
        runUntil(() -> false, millis);
    }

    void runUntil(BooleanSupplier done, long millis) {
        long end = now + millis;
        while (!done.getAsBoolean()) {
            if (future.isEmpty() || future.peek().atMillis() > end) {
                now = end;
                return;
            }
            Happening next = future.remove();
            now = next.atMillis();
            next.action().run();
        }
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean oneIn(int count) {
        return below(count) == 0;
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    /** Instants, moments, and spans shorter and longer than a lease are all common. */
    long span() {
        return below(pick(List.of(20, 500, 3000, 12_000)));
    }

    void trace(Supplier<String> line) {
        if (TRACE) {
            System.out.println(now + " " + line.get());
        }
    }

    /** A machine's monotonic clock: from any origin, and up to 3% fast or slow. */
    final class Oscillator {
        private final long origin = random.nextLong() >> 8;
        private final long nanosPerMilli = 970_000L + below(60_000);

        long nanos() {
            return origin + now * nanosPerMilli;
        }

        long trueMillis(long nanos) {
            return Math.ceilDiv(nanos - origin, nanosPerMilli);
        }
    }
}
