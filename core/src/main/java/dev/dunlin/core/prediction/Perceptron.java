package dev.dunlin.core.prediction;

import java.util.Arrays;
import java.util.random.RandomGenerator;

/**
 * One hidden layer, and a straight path from each input to the one output. That path learns proportions from a few
 * runs, and leaves thresholds and interactions to the hidden units. It has more inputs as it is shown them.
 */
final class Perceptron {
    private static final int HIDDEN = 8;

    /** For each input, its weight in each hidden unit and then its straight one. */
    private static final int ROW = HIDDEN + 1;

    private static final double FIRST_OUTPUT_WEIGHT = 0.5;

    /** Lets weights that no run supports die away. */
    private static final double DECAY = 0.0005;

    private static final double LARGEST_ERROR = 1;

    private final RandomGenerator random;
    private final double[] hiddenBiases = new double[HIDDEN];
    private final double[] outputWeights = new double[HIDDEN];
    private final double[] hidden = new double[HIDDEN];
    private double[] weights = {};
    private double outputBias;

    Perceptron(RandomGenerator random) {
        this.random = random;
        Arrays.setAll(hiddenBiases, _ -> random.nextDouble(-1, 1));
        Arrays.setAll(outputWeights, _ -> random.nextDouble(-FIRST_OUTPUT_WEIGHT, FIRST_OUTPUT_WEIGHT));
        outputBias = -answer(new float[0]);
    }

    double answer(float[] inputs) {
        System.arraycopy(hiddenBiases, 0, hidden, 0, HIDDEN);
        double sum = outputBias;
        for (int i = 0; i < Math.min(inputs.length, weights.length / ROW); i++) {
            if (inputs[i] != 0) {
                for (int unit = 0; unit < HIDDEN; unit++) {
                    hidden[unit] += weights[i * ROW + unit] * inputs[i];
                }
                sum += weights[i * ROW + HIDDEN] * inputs[i];
            }
        }
        for (int unit = 0; unit < HIDDEN; unit++) {
            hidden[unit] /= Math.sqrt(1 + hidden[unit] * hidden[unit]); // like tanh, and several times as quick
            sum += outputWeights[unit] * hidden[unit];
        }
        return sum;
    }

    /** One step of backpropagation, scaled so that it removes about this part of the error whatever the inputs' size. */
    void train(float[] inputs, double target, double rate) {
        grow(inputs.length);
        double error = Math.clamp(target - answer(inputs), -LARGEST_ERROR, LARGEST_ERROR);
        double[] slopes = new double[ROW];
        slopes[HIDDEN] = 1;
        double ofSlopes = 1;
        double ofHidden = 0;
        for (int unit = 0; unit < HIDDEN; unit++) {
            double open = 1 - hidden[unit] * hidden[unit];
            slopes[unit] = outputWeights[unit] * open * Math.sqrt(open);
            ofSlopes += slopes[unit] * slopes[unit];
            ofHidden += hidden[unit] * hidden[unit];
        }
        double ofInputs = 1;
        for (float input : inputs) {
            ofInputs += input * input;
        }
        double step = rate * error / (ofInputs * ofSlopes + ofHidden);
        outputBias += step;
        for (int unit = 0; unit < HIDDEN; unit++) {
            outputWeights[unit] += step * hidden[unit];
            hiddenBiases[unit] += step * slopes[unit];
        }
        for (int i = 0; i < inputs.length; i++) {
            for (int unit = 0; inputs[i] != 0 && unit < ROW; unit++) {
                weights[i * ROW + unit] += step * slopes[unit] * inputs[i] - rate * DECAY * weights[i * ROW + unit];
            }
        }
    }

    /** A new input starts with small effects that differ between the units, or they would all learn the same of it. */
    private void grow(int inputs) {
        int known = weights.length;
        if (inputs * ROW > known) {
            weights = Arrays.copyOf(weights, inputs * ROW);
            for (int i = known; i < weights.length; i++) {
                weights[i] = i % ROW == HIDDEN ? 0 : random.nextDouble(-0.3, 0.3);
            }
        }
    }
}
