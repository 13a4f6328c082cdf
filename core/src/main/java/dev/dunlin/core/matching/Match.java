package dev.dunlin.core.matching;

/** An allowed pair of a shape and a class, and how much each likes the other. NaN is liked least. */
public record Match(double taskPreference, double agentPreference) {
    static final Match INDIFFERENT = new Match(0, 0);

    public static int compare(double a, double b) {
        return Double.isNaN(a) || Double.isNaN(b)
                ? Boolean.compare(Double.isNaN(b), Double.isNaN(a))
                : Double.compare(a + 0.0, b + 0.0);
    }
}
