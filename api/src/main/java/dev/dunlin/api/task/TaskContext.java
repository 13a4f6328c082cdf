package dev.dunlin.api.task;

import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;

/** What an attempt knows of itself, and how it reports. Any thread may use it. */
public interface TaskContext {
    long job();

    int task();

    /** From 1. */
    int attempt();

    /** With defaults and placeholders filled in. An entry of a map is named {@code parameter.key}. */
    Map<String, String> parameters();

    default String text(String parameter) {
        String value = parameters().get(parameter);
        if (value == null) {
            throw new NoSuchElementException("The task has no parameter '" + parameter + "'.");
        }
        return value;
    }

    default long integer(String parameter) {
        return Long.parseLong(text(parameter));
    }

    default double number(String parameter) {
        return Double.parseDouble(text(parameter));
    }

    default boolean flag(String parameter) {
        return Boolean.parseBoolean(text(parameter));
    }

    default Map<String, String> map(String parameter) {
        return Parameter.entries(parameter, parameters());
    }

    /** Adds a line to the attempt's standard output. */
    void log(String line);

    /** @param fraction from 0 to 1 */
    void progress(double fraction, String note);

    /** Sets one of the outputs that the type declares, to one line of text. A task that leaves one unset fails. */
    void output(String name, Object value);

    /** The latest that this or an earlier attempt has saved. */
    Optional<byte[]> checkpoint();

    /** Returns at once. The latest reaches the server soon after, and always before the attempt's end does. */
    void saveCheckpoint(byte[] state);

    /** Blocks while the task is paused. It throws once the attempt is stopped, so it suits the top of a loop. */
    void awaitResume() throws InterruptedException;

    /** For the thread of {@link Task#run}. It never returns: it ends the attempt by an {@link Error}, and the task waits for another without spending a retry. */
    void reschedule(String reason);
}
