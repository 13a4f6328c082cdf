package dev.dunlin.api;

import org.jspecify.annotations.Nullable;

/**
 * What a pool did with a strategy that was recommended to it.
 *
 * @param refusal null if it has taken the strategy
 */
public record Adoption(String pool, @Nullable String refusal) {}
