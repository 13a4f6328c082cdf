package dev.dunlin.agent.facts;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.OptionalDouble;
import java.util.function.DoubleSupplier;

/** How fast one core does integer arithmetic, where a usual one has 1. */
final class Speed {
    private static final int ROUNDS = 400;
    private static final int STEPS = 40_000;

    /** As measured on a virtual server with a base clock of 2.6 GHz. */
    private static final double USUAL_NANOS_PER_STEP = 1.25;

    /** Keeps the compiler from dropping the work. */
    private static volatile long state = 1;

    private Speed() {}

    /** Measures only if the file does not have the answer. Of agents that start together, the first one's counts. */
    static double remembered(Path file) {
        return remembered(file, Speed::measure);
    }

    static double remembered(Path file, DoubleSupplier measure) {
        return read(file).orElseGet(() -> {
            double speed = round(measure.getAsDouble());
            try {
                if (Files.exists(file) && read(file).isEmpty()) {
                    Files.delete(file);
                }
                Files.writeString(file, speed + "\n", StandardOpenOption.CREATE_NEW);
                return speed;
            } catch (IOException e) {
                return read(file).orElse(speed);
            }
        });
    }

    private static OptionalDouble read(Path file) {
        try {
            double speed = Double.parseDouble(Files.readString(file));
            return speed > 0 && Double.isFinite(speed) ? OptionalDouble.of(speed) : OptionalDouble.empty();
        } catch (IOException | NumberFormatException e) {
            return OptionalDouble.empty();
        }
    }

    /** Rounds are so short that even on a busy machine the best one ran compiled and undisturbed. */
    private static double measure() {
        long bestNanos = Long.MAX_VALUE;
        for (int round = 0; round < ROUNDS; round++) {
            long before = System.nanoTime();
            state = churn(state);
            bestNanos = Math.min(bestNanos, Math.max(1, System.nanoTime() - before));
        }
        return USUAL_NANOS_PER_STEP * STEPS / bestNanos;
    }

    /** Each operation needs the one before it, so the result hardly depends on which compiler had its turn. */
    private static long churn(long seed) {
        long value = seed;
        for (int step = 0; step < STEPS; step++) {
            value = (value ^ (value >>> 29)) * 0x5851F42D4C957F2DL + step;
        }
        return value;
    }

    /** Three grades for each doubling, so that like machines get the same. */
    static double round(double speed) {
        double grade = Math.pow(2, Math.rint(3 * Math.log(speed) / Math.log(2)) / 3);
        return BigDecimal.valueOf(grade).round(new MathContext(2)).doubleValue();
    }
}
