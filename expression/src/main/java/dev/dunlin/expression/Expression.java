package dev.dunlin.expression;

import static dev.dunlin.api.DunlinException.badInput;

import dev.cel.common.types.CelKind;
import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.TaskFacts;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A compiled expression. Evaluating it never throws, and its cost is bounded. It is safe to share between threads. */
public final class Expression {
    private static final int CACHED = 4096;
    private static final Map<String, Expression> CACHE = new ConcurrentHashMap<>();

    private final String text;
    private final Language.Compiled compiled;

    private Expression(String text) {
        this.text = text;
        compiled = Language.compile(new Source(text));
    }

    /**
     * Compiling takes milliseconds, and the first time far longer. The server therefore calls this when it checks a
     * request, and the core then finds the result here.
     *
     * @throws DunlinException with the position of the mistake
     */
    public static Expression of(String text) {
        Expression known = CACHE.get(text);
        if (known == null) {
            if (CACHE.size() >= CACHED) {
                CACHE.clear();
            }
            known = new Expression(text);
            CACHE.put(text, known);
        }
        return known;
    }

    /** Refuses all but an expression that is true or false. {@code what} names it in the message. */
    public static void checkCondition(String what, String text) {
        check(what, text, Set.of(CelKind.BOOL), "be true or false, as in agent.cpus >= 4");
    }

    public static void checkPreference(String what, String text) {
        check(
                what,
                text,
                Set.of(CelKind.BOOL, CelKind.INT, CelKind.DOUBLE),
                "be a number, or true or false, as in agent.speed");
    }

    /** Checks those of an agent's two expressions that it has. */
    public static void checkAgent(@Nullable String accept, @Nullable String prefer) {
        if (accept != null) {
            checkCondition("What the agent accepts", accept);
        }
        if (prefer != null) {
            checkPreference("The agent's preference", prefer);
        }
    }

    /** A condition that chooses among agents, where there is no task. */
    public static Predicate<Map<String, Object>> aboutAgents(String what, String text) {
        checkCondition(what, text);
        Expression condition = of(text);
        if (condition.compiled.readsTask()) {
            throw badInput(what + " is about agents alone, so it cannot read 'task'.");
        }
        TaskFacts none = new TaskFacts("", "", 0, Resources.NONE, 1, 0, false);
        return agent -> condition.holds(agent, none);
    }

    private static void check(String what, String text, Set<CelKind> kinds, String expected) {
        CelKind kind;
        try {
            kind = of(text).compiled.result();
        } catch (DunlinException e) {
            throw new DunlinException(e.code(), what + " " + e.getMessage());
        }
        if (kind != CelKind.DYN && !kinds.contains(kind)) {
            throw badInput(what + " must " + expected + ", which " + text + " is not.");
        }
    }

    /** False also if an attribute is missing or has another type. */
    public boolean holds(Map<String, Object> agent, TaskFacts task) {
        return compiled.evaluate(agent, task) instanceof Boolean truth && truth;
    }

    /** True counts as 1 and false as 0. NaN if there is no value, as when an attribute is missing. */
    public double value(Map<String, Object> agent, TaskFacts task) {
        return switch (compiled.evaluate(agent, task)) {
            case Boolean truth -> truth ? 1 : 0;
            case Number number when Double.isFinite(number.doubleValue()) -> number.doubleValue();
            case null, default -> Double.NaN;
        };
    }

    /** The names of the agent's facts that it reads. No other fact can change its result. */
    public Set<String> facts() {
        return compiled.facts();
    }

    /** The parts between its outermost {@code &&}, each of which must hold. */
    public List<Expression> clauses() {
        return new Source(text).clauses().stream().map(Expression::of).toList();
    }

    @Override
    public String toString() {
        return text;
    }
}
