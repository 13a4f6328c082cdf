package dev.dunlin.agent.facts;

import static dev.dunlin.api.DunlinException.badInput;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** @param interval from the end of one run to the start of the next */
public record SensorSettings(Path script, Duration interval, Duration timeLimit) {
    private static final Duration SHORTEST = Duration.ofMillis(100);
    private static final Duration LONGEST = Duration.ofDays(365);

    public SensorSettings {
        script = script.toAbsolutePath();
        if (!Files.isRegularFile(script)) {
            throw badInput("The sensor " + script + " is not a file.");
        }
        if (!Files.isExecutable(script)) {
            throw badInput("The sensor " + script + " is not executable. Allow it with 'chmod +x'.");
        }
        check("interval", interval);
        check("time limit", timeLimit);
    }

    private static void check(String what, Duration time) {
        if (time.compareTo(SHORTEST) < 0 || time.compareTo(LONGEST) > 0) {
            throw badInput("A sensor's " + what + " must be between 100ms and a year.");
        }
    }
}
