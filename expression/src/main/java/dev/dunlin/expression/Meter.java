package dev.dunlin.expression;

import dev.cel.common.ast.CelExpr;
import dev.cel.common.values.CelByteString;
import dev.cel.runtime.CelEvaluationListener;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Ends one evaluation that takes too many steps. CEL itself counts only the turns of loops, each of which could join,
 * compare or search values of any size. Steps are counted and not timed, so a server and an agent always agree.
 */
final class Meter implements CelEvaluationListener {
    /** An error, because CEL's || and && would swallow an exception and go on. */
    static final class Exhausted extends Error {
        private static final long serialVersionUID = 1;

        private Exhausted() {
            super(null, null, false, false);
        }
    }

    private static final int STEPS = 20_000;

    /** A step is one operation, or this many characters or items that it yields. */
    private static final int UNITS_PER_STEP = 100;

    private static final int LONGEST_TEXT = 4000;

    private long unitsLeft = (long) STEPS * UNITS_PER_STEP;
    /** The length of each part's latest text, by the part's id. */
    private final Map<Long, Integer> lengths = new HashMap<>();

    /** A part that fails is never reported here, and costs more than one that works. So each turn of a loop pays by length. */
    private final long unitsPerTurn;

    Meter(int expressionChars) {
        unitsPerTurn = 16L * expressionChars;
    }

    @Override
    public void callback(CelExpr expression, Object result) {
        charge(UNITS_PER_STEP);
        CelExpr.CelCall call = expression.callOrDefault();
        if (call.function().equals("@not_strictly_false")) {
            charge(unitsPerTurn);
        }
        if (call.function().equals("contains") || call.function().equals("matches")) {
            chargeSearch(call);
        }
        if (result instanceof String text) {
            lengths.put(expression.id(), text.length());
        }
        if (!expression.identOrDefault().name().equals("agent")) {
            weigh(result);
        }
    }

    /** A search costs the product of its operands. */
    private void chargeSearch(CelExpr.CelCall call) {
        long text = lengths.getOrDefault(
                call.target().orElse(call.args().getFirst()).id(), 0);
        CelExpr sought = call.args().getLast();
        charge((text + 10)
                * (call.function().equals("matches")
                        ? 2L * Patterns.size(sought.constant().stringValue())
                        : lengths.getOrDefault(sought.id(), 0)));
    }

    private void weigh(@Nullable Object value) {
        switch (value) {
            case String text -> weighText(text.length());
            case CelByteString bytes -> weighText(bytes.size());
            case Collection<?> items -> {
                charge(10L * items.size());
                items.forEach(this::weigh);
            }
            case Map<?, ?> entries -> {
                weigh(entries.keySet());
                weigh(entries.values());
            }
            case null, default -> {}
        }
    }

    private void weighText(int length) {
        if (length > LONGEST_TEXT) {
            throw new Exhausted();
        }
        charge(length);
    }

    private void charge(long units) {
        unitsLeft -= units;
        if (unitsLeft < 0) {
            throw new Exhausted();
        }
    }
}
