package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The whole numbers of CPUs on which a task can run. It gets the one with which its job is expected to finish first. */
public record CpuRange(int min, int max) {
    /** Stands for the chosen number in the command. */
    public static final String PLACEHOLDER = "cpus";

    public CpuRange {
        if (min < 1 || min > max || max > 1_000_000) {
            throw badInput("A range of CPUs goes upwards, between 1 and 1000000, as in 2-16. " + min + "-" + max
                    + " does not.");
        }
    }

    /** Empty if the text is not of the form {@code 2-16}. */
    public static Optional<CpuRange> parse(String text) {
        Matcher range = Pattern.compile("(\\d{1,9}) *- *(\\d{1,9})").matcher(text.strip());
        return range.matches()
                ? Optional.of(new CpuRange(Integer.parseInt(range.group(1)), Integer.parseInt(range.group(2))))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return min + "-" + max;
    }
}
