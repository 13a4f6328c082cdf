package dev.dunlin.core.matching;

import java.util.Set;
import java.util.function.Predicate;

/** One thing that an agent must meet to run a shape. The kind and subject are as {@code explain} shows them. */
public record Condition(String kind, String subject, Set<String> facts, Predicate<AgentClass> test) {}
