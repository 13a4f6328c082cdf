package dev.dunlin.protocol.text;

import dev.dunlin.api.ComponentPlan;
import dev.dunlin.api.Units;
import java.util.ArrayList;
import java.util.List;

/** A job's plan in words, the same in the CLI and the console. */
public final class Plans {
    private Plans() {}

    public static String pool(ComponentPlan.Entry entry) {
        return (entry.pool().isEmpty() ? "here" : entry.pool()) + (entry.fixed() ? " (fixed)" : "");
    }

    public static List<String> notes(ComponentPlan plan) {
        List<String> notes = new ArrayList<>(plan.reservations());
        notes.add("By this plan it takes " + Units.formatMillis(plan.expectedMillis()) + ".");
        notes.addAll(plan.reasons());
        return notes;
    }

    /** A line for each step, and then the notes, some of which other pools have written. */
    public static List<String> lines(ComponentPlan plan) {
        List<String> lines = new ArrayList<>();
        for (ComponentPlan.Entry entry : plan.steps()) {
            lines.add("Plan: " + entry.step() + " -> " + pool(entry)
                    + (entry.together() == null ? "" : ", together as '" + entry.together() + "'")
                    + ": starts after " + Units.formatMillis(entry.startMillis())
                    + (entry.transferMillis() == 0
                            ? ""
                            : ", transfers for " + Units.formatMillis(entry.transferMillis()))
                    + ", runs for " + Units.formatMillis(entry.runMillis()));
        }
        notes(plan).stream().map(Words::plain).forEach(lines::add);
        return lines;
    }
}
