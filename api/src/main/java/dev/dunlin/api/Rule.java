package dev.dunlin.api;

/** An administrator's rule: wherever {@code when} holds for a task and an agent, {@code then} must hold too. */
public record Rule(String name, String when, String then) {}
