package dev.dunlin.cli;

import dev.dunlin.cli.show.Terminal;
import dev.dunlin.protocol.wire.Json;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The option of every command that lists or shows. */
final class JsonOption {
    @Option(names = "--json", description = "Print JSON instead of text.")
    boolean wanted;

    void print(Object value) {
        Terminal.print(Json.MAPPER.writeValueAsString(value));
    }

    /** An array with one element on each line, written as the elements come. */
    void printAll(Stream<?> values) {
        AtomicBoolean first = new AtomicBoolean(true);
        values.forEach(value ->
                Terminal.write((first.getAndSet(false) ? "[\n" : ",\n") + Json.MAPPER.writeValueAsString(value)));
        Terminal.print(first.get() ? "[]" : "\n]");
    }
}
