package dev.dunlin.core.model;

import dev.dunlin.protocol.MessageSpeeds;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A machine as models see it.
 *
 * @param speed of one CPU, where a usual one has 1
 */
public record Hardware(double speed, MessageSpeeds messages) {
    public static final String SPEED = "speed";
    public static final List<String> FACTS =
            Stream.concat(Stream.of(SPEED), MessageSpeeds.FACTS.stream()).toList();

    public static Hardware of(Map<String, ?> facts) {
        return new Hardware(
                facts.get(SPEED) instanceof Number speed && speed.doubleValue() > 0 ? speed.doubleValue() : 1,
                MessageSpeeds.of(facts));
    }
}
