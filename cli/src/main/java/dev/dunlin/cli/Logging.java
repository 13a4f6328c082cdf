package dev.dunlin.cli;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.function.Consumer;

/** The log goes to standard error. A server or an agent tells what it does; other commands only what goes wrong. */
final class Logging {
    private Logging() {}

    /** From now on, each line of the log also goes to the reader. */
    static void copyTo(Consumer<String> reader) {
        PrintStream original = System.err;
        System.setErr(new PrintStream(
                new OutputStream() {
                    private final ByteArrayOutputStream line = new ByteArrayOutputStream();

                    @Override
                    public void write(int one) {
                        write(new byte[] {(byte) one}, 0, 1);
                    }

                    @Override
                    public void write(byte[] bytes, int offset, int length) {
                        original.write(bytes, offset, length);
                        for (int i = offset; i < offset + length; i++) {
                            if (bytes[i] == '\n') {
                                reader.accept(line.toString(original.charset()).stripTrailing());
                                line.reset();
                            } else {
                                line.write(bytes[i]);
                            }
                        }
                    }
                },
                true,
                original.charset()));
    }

    /** Must come before the first logger is made. A {@code -D} option overrides any of these. */
    static void configure(boolean service) {
        Map.of(
                        "defaultLogLevel", "warn",
                        "log.dev.dunlin", service ? "info" : "warn",
                        "log.io.javalin", "error",
                        "showDateTime", Boolean.toString(service),
                        "dateTimeFormat", "yyyy-MM-dd HH:mm:ss",
                        "showThreadName", "false",
                        "showLogName", "false")
                .forEach((name, value) -> System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + name, value));
    }
}
