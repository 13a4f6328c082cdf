package dev.dunlin.cli.faults;

import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.ToAgent;
import dev.dunlin.protocol.wire.Json;
import java.util.List;
import java.util.stream.Collectors;

/** Messages in a form that is short enough to read a failure from. */
final class Trace {
    private Trace() {}

    static String of(List<?> messages) {
        return messages.stream().map(message -> " " + brief(message)).collect(Collectors.joining());
    }

    private static String brief(Object message) {
        return switch (message) {
            case ToAgent.Define define -> "Define " + define.job();
            case FromAgent.Ended ended ->
                "Ended " + ended.job() + " "
                        + ended.attempts().stream()
                                .map(each -> each.task() + "#" + each.attempt() + " " + each.cause())
                                .toList();
            default -> Json.MAPPER.writeValueAsString(message).replace("\"", "");
        };
    }
}
