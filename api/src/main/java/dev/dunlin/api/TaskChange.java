package dev.dunlin.api;

import java.util.Map;

/** @param values new ones for placeholders of a task that has not started, by name. The empty name is {@code {}}. */
public record TaskChange(Map<String, String> values) {

    public TaskChange {
        if (values == null || values.isEmpty()) {
            throw DunlinException.badInput("There is nothing to change. Give a value for a placeholder.");
        }
        values.forEach((name, value) -> {
            if (value == null) {
                throw DunlinException.badInput("The value of {" + name + "} must be text.");
            }
            JobSpec.checkText("The value of {" + name + "}", value);
        });
    }
}
