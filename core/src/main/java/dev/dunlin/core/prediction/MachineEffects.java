package dev.dunlin.core.prediction;

import java.util.LinkedHashMap;
import java.util.SequencedMap;

/**
 * How far each machine's runs lie above what was expected of them, in natural logarithms. A machine's mean is believed
 * only as far as such means have foretold later runs, so that noise does not make alike machines look different.
 */
final class MachineEffects {
    private static final int MACHINES_KEPT = 256;

    /** A machine may change, so its mean covers about this many runs. */
    private static final int RUNS_OF_MACHINE = 24;

    private static final int RUNS_OF_ALL = 200;

    /** Until runs say otherwise, half of all variation is taken to be the machines'. */
    private static final double FIRST_VARIANCE = 0.05;

    private static final double LEAST_NOISE = 0.002;

    private static final class Effect {
        double mean;
        int runs;
    }

    /** The one that ran something last comes last. */
    private final SequencedMap<String, Effect> effects = new LinkedHashMap<>(2);

    private double sumOfMeans;
    private double betweenMachines = FIRST_VARIANCE;
    private double variance = 2 * FIRST_VARIANCE;
    private int repeats = 1;

    private double centre() {
        return effects.isEmpty() ? 0 : sumOfMeans / effects.size();
    }

    /** An untried machine counts as an average one. */
    double of(String machine) {
        Effect effect = effects.get(machine);
        double centre = centre();
        if (effect == null || betweenMachines <= 0) {
            return centre;
        }
        double noise = Math.max(LEAST_NOISE, variance - betweenMachines);
        return centre + (effect.mean - centre) * betweenMachines / (betweenMachines + noise / effect.runs);
    }

    /** 1 for an untried machine, and less with each run there. */
    double doubt(String machine) {
        Effect effect = effects.get(machine);
        return effect == null ? 1 : 1.0 / (1 + effect.runs);
    }

    void learn(String machine, double excess) {
        Effect effect = effects.get(machine);
        if (effect == null) {
            effect = new Effect();
        } else {
            double off = excess - centre();
            repeats = Math.min(RUNS_OF_ALL, repeats + 1);
            betweenMachines += (off * (effect.mean - centre()) - betweenMachines) / repeats;
            variance += (off * off - variance) / repeats;
        }
        effect.runs = Math.min(RUNS_OF_MACHINE, effect.runs + 1);
        double step = (excess - effect.mean) / effect.runs;
        effect.mean += step;
        sumOfMeans += step;
        effects.putLast(machine, effect);
        if (effects.size() > MACHINES_KEPT) {
            sumOfMeans -= effects.pollFirstEntry().getValue().mean;
        }
    }
}
