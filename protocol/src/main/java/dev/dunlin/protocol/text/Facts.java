package dev.dunlin.protocol.text;

import dev.dunlin.api.Units;
import dev.dunlin.protocol.AgentFacts;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** An agent's facts as they are shown. */
public final class Facts {
    private Facts() {}

    /** Those that the agent's owner or a sensor has added. */
    public static String attributes(Map<String, Object> facts) {
        return facts.entrySet().stream()
                .filter(fact -> !AgentFacts.builtIn(fact.getKey()))
                .map(fact -> fact.getKey() + "=" + literal(fact.getValue()))
                .collect(Collectors.joining(" "));
    }

    public static String value(String name, Object value) {
        return AgentFacts.SIZES.contains(name) && value instanceof Number bytes
                ? Units.formatBytes(bytes.longValue())
                : literal(value);
    }

    /** Text is quoted, because '4' and 4 differ in an expression. */
    private static String literal(Object value) {
        if (value instanceof Double number && Double.isFinite(number)) {
            return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
        }
        if (value instanceof List<?> items) {
            return items.stream().map(Facts::literal).collect(Collectors.joining(", ", "[", "]"));
        }
        return value instanceof String text ? "'" + text + "'" : value.toString();
    }
}
