package dev.dunlin.api;

/**
 * How well a predictor has done on a kind of task. It is scored on each run before it learns from it.
 *
 * @param runs on how many it gave a prediction
 * @param accuracy the mean of the shorter of predicted and true time over the longer, mostly of the latest hundred runs
 */
public record Score(String predictor, long runs, double accuracy) {}
