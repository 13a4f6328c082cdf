package dev.dunlin.core.contracts;

/** @param trust above 0 and at most 1, which is the home's */
public record Bidder(String pool, boolean home, double trust, Offer offer) {}
