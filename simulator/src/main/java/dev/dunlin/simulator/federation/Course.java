package dev.dunlin.simulator.federation;

import java.util.List;

/**
 * How one strategy has fared.
 *
 * @param overTime at even intervals, each counted from the start; the last is the total
 */
public record Course(String strategy, Outcome total, List<Outcome> overTime) {}
