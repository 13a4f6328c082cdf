package dev.dunlin.expression;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNull;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An expression as its author typed it, and as CEL reads it: with plain numbers in place of those with units. */
final class Source {
    /** Raw, which has no escapes, or plain; each in three quotes or one. */
    private static final String STRING = "[rR](?:'{3}.*?'{3}|\"{3}.*?\"{3}|'[^']*+'|\"[^\"]*+\")"
            + "|'{3}(?:\\\\.|(?!'{3})[^\\\\])*+'{3}|\"{3}(?:\\\\.|(?!\"{3})[^\\\\])*+\"{3}"
            + "|'(?:\\\\.|[^'\\\\])*+'|\"(?:\\\\.|[^\"\\\\])*+\"";

    private static final Pattern COMMENT = Pattern.compile(STRING + "|(//)");
    private static final Pattern QUANTITY = Pattern.compile(
            STRING + "|(?<![\\w.])(?!0[xX]|[\\d.]+(?:[eE][+-]?\\d+|[uU])\\b)(\\d+(?:\\.\\d+)?)([a-zA-Z]\\w*)");
    private static final Pattern STRUCTURE = Pattern.compile(STRING + "|&&|\\|\\||[?(\\[{)\\]}]");
    private static final Pattern SIZE_UNIT = Pattern.compile("(?i)b|[kmgtp](i?b?)");
    private static final Pattern SINGLE_EQUALS = Pattern.compile("(?<![=!<>])=(?!=)");
    private static final Pattern WORD_OPERATOR = Pattern.compile("(?i)\\b(and|or|not)\\b|(?<![&|])[&|](?![&|])");
    private static final Pattern LOOSE_UNIT = Pattern.compile("\\d +([KMGTP]i?B?|s|min|h|d)\\b");

    private final String typed;
    private final StringBuilder plain = new StringBuilder();

    /** From a position in the plain text on, how much to add to get the position in the typed one. */
    private final NavigableMap<Integer, Integer> shifts = new TreeMap<>(Map.of(0, 0));

    Source(String text) {
        if (text.isBlank() || text.length() > Limits.EXPRESSION_CHARS) {
            throw badInput("must have 1 to " + Limits.EXPRESSION_CHARS + " characters.");
        }
        typed = text.replaceAll("\\s", " ");
        // Lines are joined, so a comment would swallow those after it.
        for (Matcher comment = COMMENT.matcher(typed); comment.find(); ) {
            if (comment.group(1) != null) {
                throw mistakeInTyped(comment.start(), "An expression cannot hold comments.");
            }
        }
        int copied = 0;
        for (Matcher quantity = QUANTITY.matcher(typed); quantity.find(); ) {
            if (quantity.group(1) != null) {
                plain.append(typed, copied, quantity.start()).append(number(quantity));
                copied = quantity.end();
                shifts.put(plain.length(), copied - plain.length());
            }
        }
        plain.append(typed, copied, typed.length());
    }

    /** Sizes are in bytes and times in seconds. */
    private String number(Matcher quantity) {
        String amount = quantity.group(1);
        if (quantity.group(2).equals("m")) {
            throw mistakeInTyped(
                    quantity.start(), "Write " + amount + "M for megabytes, or " + amount + "min for minutes.");
        }
        try {
            return SIZE_UNIT.matcher(quantity.group(2)).matches()
                    ? Long.toString(Units.parseBytes(quantity.group()))
                    : Double.toString(Units.parseDuration(quantity.group()).toMillis() / 1000.0);
        } catch (DunlinException e) {
            throw mistakeInTyped(
                    quantity.start(), "'" + quantity.group() + "' is neither a size such as 8G nor a time such as 2h.");
        }
    }

    String plain() {
        return plain.toString();
    }

    boolean calls(String name) {
        return Pattern.compile("\\b" + Pattern.quote(name) + " *\\(")
                .matcher(typed)
                .find();
    }

    List<String> clauses() {
        List<String> clauses = new ArrayList<>();
        int depth = 0;
        int start = 0;
        for (Matcher token = STRUCTURE.matcher(typed); token.find(); ) {
            String found = token.group();
            depth += "([{".contains(found) ? 1 : ")]}".contains(found) ? -1 : 0;
            if (depth == 0 && (found.equals("||") || found.equals("?"))) {
                return List.of(typed.strip()); // these bind more loosely than &&
            }
            if (depth == 0 && found.equals("&&")) {
                clauses.add(typed.substring(start, token.start()).strip());
                start = token.end();
            }
        }
        clauses.add(typed.substring(start).strip());
        return clauses;
    }

    /** What people who know other languages often mean by text that CEL cannot parse. */
    String syntaxHint() {
        String code = typed.replaceAll(STRING, "_");
        if (code.contains("'") || code.contains("\"")) {
            return "A quote is not closed.";
        }
        if (code.matches(".*[‘’“”].*")) {
            return "Put text in straight quotes, as in 'lab'.";
        }
        if (LOOSE_UNIT.matcher(code).find()) {
            return "Put no space between a number and its unit, as in 8G.";
        }
        if (SINGLE_EQUALS.matcher(code).find()) {
            return "Compare with ==, <= or >=.";
        }
        if (WORD_OPERATOR.matcher(code).find()) {
            return "Write && for and, || for or, and ! for not.";
        }
        return "It cannot be read from here on. An example: agent.site == 'lab' && agent.memory >= 8G";
    }

    /** @param codePoint the position in the plain text, as CEL counts */
    DunlinException mistake(int codePoint, String hint) {
        int at = plain.offsetByCodePoints(0, Math.max(0, Math.min(codePoint, plain.codePointCount(0, plain.length()))));
        return mistakeInTyped(
                Math.min(at + requireNonNull(shifts.floorEntry(at)).getValue(), typed.length()), hint);
    }

    private DunlinException mistakeInTyped(int at, String hint) {
        int column = typed.codePointCount(0, at);
        return badInput("has a mistake at column " + (column + 1) + ". " + hint + "\n  " + typed + "\n  "
                + " ".repeat(column) + "^");
    }
}
