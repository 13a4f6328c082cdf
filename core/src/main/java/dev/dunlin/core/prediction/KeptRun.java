package dev.dunlin.core.prediction;

import java.util.Map;

/**
 * A run for the store, where it replaces the one of its user and kind that has the same slot.
 *
 * @param sequence counts that user's runs of that kind, from 1
 * @param foretold the median that each predictor gave before it learnt from the run; 0 if it gave none
 */
public record KeptRun(int slot, long sequence, long atMillis, Run run, Map<String, Double> foretold) {}
