package dev.dunlin.core.model;

import dev.dunlin.api.PerformanceModel;
import dev.dunlin.expression.Formula;
import java.util.List;
import java.util.Map;

/**
 * What a pattern makes of one pass through a part.
 *
 * @param share how much of the work lies on the longest path through it
 */
record Cost(double share, List<Messages> messages) {
    /**
     * @param inTurn how many of them follow each other on the longest path
     * @param inAll how many all CPUs send
     */
    record Messages(double bytes, double inTurn, double inAll) {}

    /** @param settings the values of those that the part gives */
    static Cost of(PerformanceModel.Pattern pattern, Map<String, Double> settings, double cpus) {
        double others = Math.ceil(cpus) - 1;
        double bytes = settings.getOrDefault("bytes", 0.0);
        return switch (pattern) {
            case SERIAL -> new Cost(1 / Math.min(1, cpus), List.of());
            case INDEPENDENT -> {
                double pieces = Math.ceil(settings.getOrDefault("pieces", 0.0));
                yield new Cost(pieces == 0 ? 1 / cpus : Math.ceil(pieces / cpus) / pieces, List.of());
            }
            case WAVEFRONT -> wavefront(settings, cpus);
            case EXCHANGE -> {
                double neighbours = Math.min(settings.getOrDefault("neighbours", 2.0), others);
                yield even(cpus, new Messages(bytes, neighbours, neighbours * (others + 1)));
            }
            case REDUCTION, BROADCAST -> even(cpus, new Messages(bytes, Math.ceil(Formula.log2(others + 1)), others));
            case GATHER -> even(cpus, new Messages(bytes, others, others));
            case ALL_TO_ALL -> even(cpus, new Messages(bytes, others, others * (others + 1)));
        };
    }

    private static Cost even(double cpus, Messages messages) {
        return new Cost(1 / cpus, List.of(messages));
    }

    /** Each CPU of a grid works through its blocks, and passes the edges of each on. The last one starts late. */
    private static Cost wavefront(Map<String, Double> settings, double cpus) {
        double whole = Math.ceil(cpus);
        Double givenDown = settings.get("down");
        double across = settings.getOrDefault("across", givenDown == null ? Formula.side(whole) : whole / givenDown);
        double down = givenDown == null ? whole / across : givenDown;
        double blocks = settings.getOrDefault("blocks", 1.0);
        double steps = blocks + settings.getOrDefault("delay", across + down - 2);
        return new Cost(
                steps / blocks / Math.min(cpus, across * down),
                List.of(
                        edges(settings.getOrDefault("bytes-across", 0.0), across, steps, blocks * down),
                        edges(settings.getOrDefault("bytes-down", 0.0), down, steps, blocks * across)));
    }

    private static Messages edges(double bytes, double length, double steps, double perBorder) {
        return length > 1 ? new Messages(bytes, steps, perBorder * (length - 1)) : new Messages(0, 0, 0);
    }
}
