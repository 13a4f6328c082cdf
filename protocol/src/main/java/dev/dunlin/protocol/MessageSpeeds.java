package dev.dunlin.protocol;

import java.util.List;
import java.util.Map;

/** The time of a message between two CPUs of a machine, in two linear pieces: one for small and one for large ones. */
public record MessageSpeeds(
        double smallMicros, double smallNanosPerByte, double largeMicros, double largeNanosPerByte) {
    public static final int SMALL_BYTES = 4096;

    /** As an agent reports them, in the order of the components. */
    public static final List<String> FACTS =
            List.of("messageMicros", "messageNanosPerByte", "largeMessageMicros", "largeMessageNanosPerByte");

    /** For a machine that has not said. */
    public static final MessageSpeeds USUAL = new MessageSpeeds(10, 0.5, 10, 0.5);

    /** What is missing of the large piece is as in the small one. */
    public static MessageSpeeds of(Map<String, ?> facts) {
        double micros = fact(facts, 0, USUAL.smallMicros);
        double nanosPerByte = fact(facts, 1, USUAL.smallNanosPerByte);
        return new MessageSpeeds(micros, nanosPerByte, fact(facts, 2, micros), fact(facts, 3, nanosPerByte));
    }

    private static double fact(Map<String, ?> facts, int index, double otherwise) {
        return facts.get(FACTS.get(index)) instanceof Number number ? number.doubleValue() : otherwise;
    }

    public double startSeconds(double bytes) {
        return (bytes <= SMALL_BYTES ? smallMicros : largeMicros) / 1e6;
    }

    public double transferSeconds(double bytes) {
        return bytes * (bytes <= SMALL_BYTES ? smallNanosPerByte : largeNanosPerByte) / 1e9;
    }
}
