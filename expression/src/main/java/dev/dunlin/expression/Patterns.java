package dev.dunlin.expression;

import com.google.re2j.PatternSyntaxException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks the pattern of a {@code matches}. RE2 searches in linear time, but does not bound the cost of compiling. */
final class Patterns {
    static final int PROGRAM_SIZE = 500;
    private static final int CHARS = 200;
    private static final int EXPANDED_CHARS = 100_000;
    private static final Pattern REPEAT = Pattern.compile("\\{(?:\\d*,)?(\\d+),?}");
    private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[a-zA-Z-]*i");
    private static final Pattern BEYOND_ASCII = Pattern.compile("\\P{ASCII}|\\\\(x\\{|[pP])");

    private Patterns() {}

    /** What is wrong with it, if anything. */
    static Optional<String> fault(String pattern) {
        // RE2 folds a range letter by letter, and never gets past some letters.
        if (IGNORES_CASE.matcher(pattern).find()
                && BEYOND_ASCII.matcher(pattern).find()) {
            return Optional.of("A pattern that ignores case may hold only ASCII.");
        }
        try {
            return pattern.length() > CHARS
                            || expandedChars(pattern) > EXPANDED_CHARS
                            || com.google.re2j.Pattern.compile(pattern).programSize() > PROGRAM_SIZE
                    ? Optional.of("The pattern is too large. Use up to " + CHARS
                            + " characters, and + or * for long repeats.")
                    : Optional.empty();
        } catch (PatternSyntaxException e) {
            return Optional.of("The pattern is not a regular expression: " + e.getDescription() + ".");
        }
    }

    /** Roughly how many instructions a pattern without a fault compiles to. */
    static int size(String pattern) {
        return (int) Math.min(expandedChars(pattern), PROGRAM_SIZE);
    }

    /** At worst, which is if each repeat holds all the others. */
    private static double expandedChars(String pattern) {
        double chars = pattern.length();
        for (Matcher repeat = REPEAT.matcher(pattern); repeat.find(); ) {
            chars *= Math.max(1, Double.parseDouble(repeat.group(1)));
        }
        return chars;
    }
}
