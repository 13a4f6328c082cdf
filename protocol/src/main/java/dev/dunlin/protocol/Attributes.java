package dev.dunlin.protocol;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Units;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads facts that are written as {@code key=value}. */
public final class Attributes {
    private static final Pattern WHOLE = Pattern.compile("0|-?[1-9]\\d{0,18}");
    private static final Pattern FRACTION = Pattern.compile("-?(0|[1-9]\\d{0,18})\\.\\d{1,30}");

    /** A lone small letter is no unit here: 10m, 4k and 1080p are rarely sizes. */
    private static final Pattern SIZE = Pattern.compile("(0|[1-9]\\d*)(\\.\\d+)?([KMGTP]i?|(?i:[kmgtp]i?b))");

    private static final Pattern QUOTED = Pattern.compile("'[^']*'|\"[^\"]*\"");
    private static final Pattern ITEM = Pattern.compile("\\s*+(" + QUOTED + "|[^,'\"\\[\\]][^,\\[\\]]*+)\\s*+(,|$)");

    private Attributes() {}

    /** What an owner typed. A fraction that would not be written back the same, such as 1.10, stays text. */
    public static Map<String, Object> typed(List<String> pairs) {
        return read(pairs, false);
    }

    /** What a sensor printed. Every fraction is a number, or a reading would turn into text when it ends in 0. */
    public static Map<String, Object> sensed(String output) {
        return read(
                output.lines()
                        .filter(line -> !line.isBlank() && !line.strip().startsWith("#"))
                        .toList(),
                true);
    }

    private static Map<String, Object> read(List<String> pairs, boolean measured) {
        Map<String, Object> facts = new TreeMap<>();
        for (String pair : pairs) {
            int equals = pair.indexOf('=');
            if (equals < 0) {
                throw badInput("'" + pair + "' is not an attribute. Write a name and a value, as in site=lab.");
            }
            String name = pair.substring(0, equals).strip();
            String text = pair.substring(equals + 1).strip();
            if (AgentFacts.builtIn(name)) {
                throw badInput("'" + name + "' is a built-in fact. Choose another name for the attribute.");
            }
            if (facts.put(name, text.startsWith("[") ? list(text, measured) : single(text, measured)) != null) {
                throw badInput("The attribute '" + name + "' is given twice.");
            }
        }
        return AgentFacts.check(facts);
    }

    private static List<Object> list(String text, boolean measured) {
        String inside =
                text.endsWith("]") ? text.substring(1, text.length() - 1).strip() : text;
        List<Object> items = new ArrayList<>();
        Matcher item = ITEM.matcher(inside);
        for (int at = 0; at < inside.length(); at = item.end()) {
            if (!item.region(at, inside.length()).lookingAt()) {
                throw badInput("'" + text + "' is not a list. Write it as [a,b], or put text in quotes.");
            }
            items.add(single(item.group(1).strip(), measured));
        }
        return items;
    }

    private static Object single(String text, boolean measured) {
        if (QUOTED.matcher(text).matches()) {
            return text.substring(1, text.length() - 1);
        }
        if (text.equals("true") || text.equals("false")) {
            return Boolean.valueOf(text);
        }
        if (WHOLE.matcher(text).matches() && new BigInteger(text).bitLength() < Long.SIZE) {
            return Long.valueOf(text);
        }
        if (FRACTION.matcher(text).matches() && (measured || survives(text))) {
            return Double.valueOf(text);
        }
        return SIZE.matcher(text).matches() ? Units.parseBytes(text) : text;
    }

    private static boolean survives(String fraction) {
        BigDecimal shortest = BigDecimal.valueOf(Double.parseDouble(fraction)).stripTrailingZeros();
        return shortest.setScale(Math.max(1, shortest.scale())).toPlainString().equals(fraction);
    }
}
