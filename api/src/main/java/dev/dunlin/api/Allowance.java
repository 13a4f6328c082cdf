package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;

/**
 * What a user may have of a pool.
 *
 * @param weight a user with twice the weight gets twice the CPUs when both have work waiting
 * @param maxRunning 0 for no limit
 */
public record Allowance(double weight, int maxRunning) {
    public static final Allowance DEFAULT = new Allowance(1, 0);

    public Allowance {
        if (!(weight >= 0.001 && weight <= 1_000_000)) {
            throw badInput("A weight must be between 0.001 and 1000000, not " + weight + ".");
        }
        if (maxRunning < 0) {
            throw badInput("The limit on running tasks cannot be negative.");
        }
    }
}
