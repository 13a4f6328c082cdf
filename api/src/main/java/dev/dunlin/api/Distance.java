package dev.dunlin.api;

/**
 * The measured way from one pool to another.
 *
 * @param bytesPerSecond of one transfer towards the other pool
 */
public record Distance(double roundTripMillis, double bytesPerSecond) {
    public double transferMillis(long bytes) {
        return roundTripMillis + 1000 * (bytes / bytesPerSecond);
    }
}
