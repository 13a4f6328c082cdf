package dev.dunlin.core.sharing;

/** A user's recent use of CPUs as of some moment, as it is stored. */
public record Usage(double cpus, long atMillis) {}
