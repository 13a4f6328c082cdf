package dev.dunlin.core.prediction;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A small neural network from a task, a machine's facts and its load to the run time. It can tell of machines that it has
 * not tried, from those like them. It does not exist until there is a second machine, or load has been seen to matter.
 */
final class Network implements Predictor {
    static final String NAME = "network";

    /** Agents take quicker tasks from backlogs at their own pace, and training would cost more than it could save. */
    private static final double LEAST_MILLIS = 200;

    private final LoadEvidence loadEvidence = new LoadEvidence();
    private @Nullable Run previous;
    private @Nullable Trained trained;

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public @Nullable Spread predict(Work work, @Nullable Host host) {
        return trained == null || !trained.ready() ? null : trained.predict(work, host);
    }

    @Override
    public HostTimes hostTimes(Work work) {
        return trained == null ? HostTimes.declared(0) : trained.hostTimes(work);
    }

    @Override
    public HostTimes fillIn(Work work, HostTimes other) {
        return trained == null || !trained.ready() ? other : trained.fillIn(work, other);
    }

    @Override
    public void learn(Work work, Host host, double millis) {
        if (millis < LEAST_MILLIS) {
            if (trained != null) {
                trained.missed();
            }
            return;
        }
        Run run = new Run(work, host, millis, 0);
        if (trained == null
                && previous != null
                && (!previous.host().name().equals(host.name()) || loadEvidence.convincesAfter(previous, run))) {
            trained = new Trained(previous);
        }
        if (trained == null) {
            previous = run;
        } else {
            trained.learn(run);
        }
    }

    private static final class Trained {
        private static final long SEED = 1;
        private static final int EXAMPLES_KEPT = 192;
        private static final int LEAST_EXAMPLES = 4;
        private static final int FIRST_STEPS_PER_RUN = 48;
        private static final int STEPS_PER_RUN = 8;
        private static final double FIRST_RATE = 0.5;
        private static final double LEAST_RATE = 0.03;
        private static final double FOLLOWING = 0.05;
        private static final double FIRST_VARIANCE = 0.1;

        /** Of recent runs. Beyond it, what the network has seen is not typical. */
        private static final double MOST_MISSED = 0.5;

        /** @param target the logarithm of the time at speed 1, less that of the first run */
        private record Example(float[] inputs, double target) {}

        private final SplittableRandom random = new SplittableRandom(SEED);
        private final Perceptron perceptron = new Perceptron(random);
        private final List<Example> examples = new ArrayList<>();
        private final Features features;
        private final double origin;

        /** What a machine's facts do not explain. */
        private final MachineEffects quirks = new MachineEffects();

        /** Some of the machines and loads of recent runs. They stand for wherever such tasks usually run. */
        private final Host[] usual = new Host[5];

        private long runs;
        private double variance = FIRST_VARIANCE;
        private double missed;

        Trained(Run first) {
            features = new Features(first.work(), first.host());
            origin = Math.log(first.millis() * first.host().speed());
            Arrays.fill(usual, first.host());
            learn(first);
        }

        boolean ready() {
            return runs >= LEAST_EXAMPLES && missed < MOST_MISSED;
        }

        void missed() {
            missed += FOLLOWING * (1 - missed);
        }

        private double logMillis(Work work, Host host) {
            return origin
                    + perceptron.answer(features.of(work, host))
                    + quirks.of(host.name())
                    - Math.log(host.speed());
        }

        Spread predict(Work work, @Nullable Host host) {
            double[] logs = Arrays.stream(host == null ? usual : new Host[] {host})
                    .mapToDouble(each -> logMillis(work, each))
                    .toArray();
            double mean = Arrays.stream(logs).sum() / logs.length;
            double between =
                    Arrays.stream(logs).map(log -> (log - mean) * (log - mean)).sum() / logs.length;
            return Spread.around(Math.exp(mean), Math.sqrt(variance + between));
        }

        HostTimes hostTimes(Work work) {
            return new HostTimes() {
                @Override
                public double millisOn(Host host) {
                    return Math.exp(logMillis(work, host));
                }

                @Override
                public double doubtAbout(Host host) {
                    return quirks.doubt(host.name());
                }
            };
        }

        /** Only the differences between machines are its own. The other has shown that it knows the task better. */
        HostTimes fillIn(Work work, HostTimes other) {
            double shift = Arrays.stream(usual)
                            .mapToDouble(host -> Math.log(other.millisOn(host)) - logMillis(work, host))
                            .sum()
                    / usual.length;
            if (!Double.isFinite(shift)) {
                return other;
            }
            return new HostTimes() {
                @Override
                public double millisOn(Host host) {
                    double weight = Math.sqrt(doubtAbout(host));
                    double theirs = other.millisOn(host);
                    double own = Math.exp(logMillis(work, host) + shift);
                    return theirs > 0 ? theirs * Math.pow(own / theirs, weight) : own;
                }

                @Override
                public double doubtAbout(Host host) {
                    return quirks.doubt(host.name());
                }
            };
        }

        void learn(Run run) {
            Host host = run.host();
            features.admit(run.work(), host);
            Example example =
                    new Example(features.of(run.work(), host), Math.log(run.millis() * host.speed()) - origin);
            double error = example.target() - perceptron.answer(example.inputs()) - quirks.of(host.name());
            variance += FOLLOWING * (error * error - variance);
            missed -= FOLLOWING * missed;
            usual[(int) (runs++ % usual.length)] = host;
            // Replacing one at random keeps some runs from machines that are now avoided, and so the reason for that.
            if (examples.size() < EXAMPLES_KEPT) {
                examples.add(example);
            } else {
                examples.set(random.nextInt(EXAMPLES_KEPT), example);
            }
            double rate = Math.max(LEAST_RATE, FIRST_RATE / Math.sqrt((double) runs));
            perceptron.train(example.inputs(), example.target(), rate);
            for (int step = 0; step < (runs <= EXAMPLES_KEPT ? FIRST_STEPS_PER_RUN : STEPS_PER_RUN); step++) {
                Example old = examples.get(random.nextInt(examples.size()));
                perceptron.train(old.inputs(), old.target(), rate);
            }
            quirks.learn(host.name(), example.target() - perceptron.answer(example.inputs()));
        }
    }
}
