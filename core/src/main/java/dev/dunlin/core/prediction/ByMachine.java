package dev.dunlin.core.prediction;

import org.jspecify.annotations.Nullable;

/**
 * Gives a factor for each machine to a predictor that knows nothing of machines. A factor starts from the machine's
 * speed. The predictor learns each run as if it had been on the first machine, so until there is a second, nothing is
 * worked out here.
 */
final class ByMachine implements Predictor {
    /** One run that crashed or hung must not condemn its machine. */
    private static final double LARGEST_SURPRISE = 2;

    private static final double FOLLOWING = 0.05;

    private final Predictor blind;
    private @Nullable String firstMachine;
    private double firstSpeed;
    private @Nullable MachineEffects effects;

    /** A median misses the mean of skewed times. Put down to the machines, that would raise their factors for ever. */
    private double bias;

    private double usualLogFactor;

    ByMachine(Predictor blind) {
        this.blind = blind;
    }

    @Override
    public String name() {
        return blind.name();
    }

    private double factor(Host host) {
        double bySpeed = firstMachine == null ? 1 : firstSpeed / host.speed();
        return effects == null ? bySpeed : bySpeed * Math.exp(effects.of(host.name()));
    }

    @Override
    public @Nullable Spread predict(Work work, @Nullable Host host) {
        Spread spread = blind.predict(work, null);
        double factor = host != null ? factor(host) : effects == null ? 1 : Math.exp(usualLogFactor);
        return spread == null || factor == 1 ? spread : spread.times(factor);
    }

    @Override
    public HostTimes hostTimes(Work work) {
        Spread spread = blind.predict(work, null);
        double median = spread == null ? 0 : spread.median();
        return new HostTimes() {
            @Override
            public double millisOn(Host host) {
                return median * factor(host);
            }

            @Override
            public double doubtAbout(Host host) {
                return effects != null
                        ? effects.doubt(host.name())
                        : host.name().equals(firstMachine) ? 0 : 1;
            }
        };
    }

    @Override
    public void learn(Work work, Host host, double millis) {
        if (firstMachine == null) {
            firstMachine = host.name();
            firstSpeed = host.speed();
        } else if (effects == null && !firstMachine.equals(host.name())) {
            effects = new MachineEffects();
            effects.learn(firstMachine, 0);
        }
        if (effects == null) {
            blind.learn(work, host, millis);
            return;
        }
        Spread expected = blind.predict(work, null);
        double ratio = expected == null ? 0 : millis / (expected.median() * factor(host));
        if (ratio > 0 && Double.isFinite(ratio)) {
            double surprise = Math.clamp(Math.log(ratio) - bias, -LARGEST_SURPRISE, LARGEST_SURPRISE);
            effects.learn(host.name(), effects.of(host.name()) + surprise);
            bias += FOLLOWING * surprise;
        }
        double factor = factor(host);
        usualLogFactor += FOLLOWING * (Math.log(factor) - usualLogFactor);
        blind.learn(work, host, millis / factor);
    }
}
