package dev.dunlin.api;

/** A counted resource that belongs to the whole pool. */
public record PoolResource(String name, long amount, long used) {}
