package dev.dunlin.core.federation;

/** The hop-count routing index: capability counts for less with each further hop. */
final class RoutingIndex {
    private static final double FAN_OUT = 3;

    private RoutingIndex() {}

    /** What so much capability, so many hops away, adds to the goodness of the neighbour that leads to it. */
    static double goodness(double capability, int hops) {
        return capability == 0 || hops <= 1 ? capability : capability / Math.pow(FAN_OUT, hops - 1);
    }
}
