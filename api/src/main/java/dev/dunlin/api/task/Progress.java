package dev.dunlin.api.task;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Limits;

/** How far a running attempt says that it is. */
public record Progress(double fraction, String note) {
    public Progress {
        if (!(fraction >= 0 && fraction <= 1)) {
            throw badInput("Progress is a fraction from 0 to 1, not " + fraction + ".");
        }
        note = note.codePointCount(0, note.length()) <= Limits.NAME_CHARS
                ? note
                : note.substring(0, note.offsetByCodePoints(0, Limits.NAME_CHARS));
    }

    @Override
    public String toString() {
        return ((int) (fraction * 100) + "% " + note).strip();
    }
}
