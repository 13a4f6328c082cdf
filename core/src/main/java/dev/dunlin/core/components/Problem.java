package dev.dunlin.core.components;

import java.util.List;

/**
 * Components to place on sites. Both are known by their positions. Site 0 is the job's home.
 *
 * @param stages each comes after all that it waits for, and each part is in one
 */
public record Problem(List<Site> sites, List<Part> parts, List<Stage> stages, List<Flow> flows) {
    /** @param ways to each site. The one to itself is for data that is left for a later stage. */
    public record Site(double cpus, List<Way> ways) {}

    public record Way(double startupMillis, double bytesPerMilli) {
        public static final Way FREE = new Way(0, Double.POSITIVE_INFINITY);

        public double millis(long bytes) {
            return startupMillis + bytes / bytesPerMilli;
        }

        /** This way and then the other, through a site that stores the data in between. */
        public Way then(Way next) {
            return new Way(startupMillis + next.startupMillis, 1 / (1 / bytesPerMilli + 1 / next.bytesPerMilli));
        }
    }

    /**
     * @param cpus that it takes if all of it runs at once
     * @param bids of the sites that may run it; a fixed part has one
     */
    public record Part(double cpus, List<Bid> bids) {}

    /** @param waitMillis before which the site cannot start it */
    public record Bid(int site, double waitMillis, double runMillis) {}

    /** Parts that start together, once the stages in {@code after} have ended. Several must fit their sites at once. */
    public record Stage(List<Integer> parts, List<Integer> after) {}

    /** Within a stage both ends spend the time of the transfer. Between stages, the part that takes the data does. */
    public record Flow(int from, int to, long bytes) {}
}
