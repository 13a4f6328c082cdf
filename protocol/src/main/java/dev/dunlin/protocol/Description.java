package dev.dunlin.protocol;

import java.util.Map;

/**
 * What a task's own definition says of how long it may take.
 *
 * @param kind what it runs
 * @param inputBytes of the files that it is given, or of a function's argument
 * @param parameters its numbers, by name
 */
public record Description(String kind, long inputBytes, Map<String, Double> parameters) {}
