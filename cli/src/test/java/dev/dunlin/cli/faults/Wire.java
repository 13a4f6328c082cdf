package dev.dunlin.cli.faults;

import java.util.function.Consumer;

/** One link. Like TCP it keeps order and may delay without limit, and it loses only what follows some point. */
final class Wire {
    final Direction up = new Direction();
    final Direction down = new Direction();
    private final World world;
    private boolean cut;

    Wire(World world) {
        this.world = world;
    }

    /** What is on its way is lost, and each end finds out in its own time. */
    void cut() {
        cut = true;
        world.after(world.span(), up::hearEnd);
        world.after(world.span(), down::hearEnd);
    }

    final class Direction {
        private Consumer<byte[]> receiver;
        private Runnable onEnd;
        private long lastArrival;
        private long stalledUntil;
        private boolean ended;

        void deliverTo(Consumer<byte[]> frames, Runnable end) {
            receiver = frames;
            onEnd = end;
        }

        void stallUntil(long millis) {
            stalledUntil = Math.max(stalledUntil, millis);
        }

        void send(byte[] frame) {
            if (!opposite().ended) {
                carry(() -> receiver.accept(frame));
            }
        }

        private void carry(Runnable arrival) {
            lastArrival = Math.max(Math.max(lastArrival, stalledUntil), world.now() + 1 + world.below(4));
            world.at(lastArrival, () -> {
                if (!cut && !ended) {
                    arrival.run();
                }
            });
        }

        /** The sender closes its socket. What it has sent may still arrive. */
        void hangUp() {
            if (!opposite().ended) {
                opposite().ended = true;
                world.after(0, opposite().onEnd);
                carry(this::hearEnd);
            }
        }

        private void hearEnd() {
            if (!ended) {
                ended = true;
                onEnd.run();
            }
        }

        private Direction opposite() {
            return this == up ? down : up;
        }
    }
}
