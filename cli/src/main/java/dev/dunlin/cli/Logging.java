package dev.dunlin.cli;

import java.util.Map;

/** The log goes to standard error. A server or an agent tells what it does; other commands only what goes wrong. */
final class Logging {
    private Logging() {}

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
