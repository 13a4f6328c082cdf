package dev.dunlin.agent.facts;

import static dev.dunlin.protocol.MessageSpeeds.FACTS;
import static dev.dunlin.protocol.MessageSpeeds.SMALL_BYTES;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** How long a message takes between two CPUs of this machine, measured by sending some back and forth through pipes. */
final class Messages {
    /** The ends of the small piece, and two sizes on the large one. */
    private static final int[] SIZES = {8, SMALL_BYTES, 4 * SMALL_BYTES, 64 * SMALL_BYTES};

    private static final int ROUNDS = 60;

    /** Noise can make a line seem to fall, or to start below 0. */
    private static final double LEAST = 0.01;

    private Messages() {}

    private static Path file(Path stem, int fact) {
        return stem.resolveSibling(stem.getFileName() + "." + FACTS.get(fact));
    }

    static boolean known(Path stem) {
        return Files.exists(file(stem, FACTS.size() - 1));
    }

    /** Measures only if the files beside this path do not have the answers. None if the machine has no pipes to spare. */
    static Map<String, Object> remembered(Path stem) {
        Map<String, Object> facts = new HashMap<>();
        try {
            double[] measured = known(stem) ? null : lines(micros());
            for (int i = 0; i < FACTS.size(); i++) {
                int fact = i;
                facts.put(
                        FACTS.get(i),
                        Speed.remembered(file(stem, i), () -> (measured == null ? lines(micros()) : measured)[fact]));
            }
            return facts;
        } catch (UncheckedIOException e) {
            return Map.of();
        }
    }

    /** In the order of the facts. */
    static double[] lines(double[] micros) {
        double[] lines = new double[SIZES.length];
        for (int i = 0; i < SIZES.length; i += 2) {
            double perByte = Math.max(0, (micros[i + 1] - micros[i]) / (SIZES[i + 1] - SIZES[i]));
            lines[i] = Math.max(LEAST, micros[i] - perByte * SIZES[i]);
            lines[i + 1] = Math.max(LEAST, 1000 * perByte);
        }
        lines[2] = Math.max(lines[2], lines[0]); // or the first large message would seem quicker than a small one
        return lines;
    }

    /** For each size, one way. Sizes take turns, so that a change in the machine's load meets them all. */
    private static double[] micros() {
        long[][] nanos = new long[SIZES.length][ROUNDS];
        try (Line there = new Line(Pipe.open());
                Line back = new Line(Pipe.open())) {
            Thread.ofPlatform().name("dunlin-echo").daemon().start(() -> echo(there, back));
            ByteBuffer buffer = ByteBuffer.allocate(SIZES[SIZES.length - 1]);
            for (int i = 0; i < ROUNDS * SIZES.length; i++) {
                int size = SIZES[i % SIZES.length];
                long before = System.nanoTime();
                there.send(buffer, size);
                back.receive(buffer, size);
                nanos[i % SIZES.length][i / SIZES.length] = System.nanoTime() - before;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // The lower quartile is seldom one that waited for a CPU.
        return Arrays.stream(nanos)
                .mapToDouble(times -> Arrays.stream(times).sorted().toArray()[ROUNDS / 4] / 2000.0)
                .toArray();
    }

    private static void echo(Line there, Line back) {
        ByteBuffer buffer = ByteBuffer.allocate(SIZES[SIZES.length - 1]);
        try (Pipe.SinkChannel _ = back.pipe().sink()) {
            for (int i = 0; i < ROUNDS * SIZES.length; i++) {
                there.receive(buffer, SIZES[i % SIZES.length]);
                back.send(buffer, SIZES[i % SIZES.length]);
            }
        } catch (IOException e) {
            // The other side finds the pipe closed, and gives up.
        }
    }

    private record Line(Pipe pipe) implements AutoCloseable {
        void send(ByteBuffer buffer, int bytes) throws IOException {
            for (buffer.clear().limit(bytes); buffer.hasRemaining(); ) {
                pipe.sink().write(buffer);
            }
        }

        void receive(ByteBuffer buffer, int bytes) throws IOException {
            for (buffer.clear().limit(bytes); buffer.hasRemaining(); ) {
                if (pipe.source().read(buffer) < 0) {
                    throw new EOFException();
                }
            }
        }

        @Override
        public void close() throws IOException {
            try (Pipe.SourceChannel _ = pipe.source()) {
                pipe.sink().close();
            }
        }
    }
}
