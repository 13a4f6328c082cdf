package dev.dunlin.expression;

import static java.util.Map.entry;

import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.parser.CelParser;
import dev.cel.parser.CelParserFactory;
import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.Spelling;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;

/**
 * Arithmetic on named numbers. CEL parses it, but does not evaluate it, because to CEL 1 / 2 is 0. Here every value is
 * a fraction, and true is 1. There are no loops, so its length bounds its cost.
 */
public final class Formula {
    private static final int CACHED = 4096;
    private static final Map<String, Formula> CACHE = new ConcurrentHashMap<>();
    private static final String FUNCTIONS = "ceil, floor, round, abs, sqrt, exp, log, log2, pow, min, max, side";
    private static final String EXAMPLE = "A formula has numbers, names and functions, as in 2 * n * log2(n).";

    private static final CelParser PARSER = CelParserFactory.standardCelParserBuilder()
            .setOptions(CelOptions.current().maxParseRecursionDepth(64).build())
            .build();

    private static final Map<String, DoubleUnaryOperator> OF_ONE = Map.ofEntries(
            entry("-_", a -> -a),
            entry("!_", a -> truth(a == 0)),
            entry("ceil", Math::ceil),
            entry("floor", Math::floor),
            entry("round", a -> Math.floor(a + 0.5)),
            entry("abs", Math::abs),
            entry("sqrt", Math::sqrt),
            entry("exp", Math::exp),
            entry("log", Math::log),
            entry("log2", Formula::log2),
            entry("side", Formula::side));

    private static final Map<String, DoubleBinaryOperator> OF_TWO = Map.ofEntries(
            entry("_+_", Double::sum),
            entry("_-_", (a, b) -> a - b),
            entry("_*_", (a, b) -> a * b),
            entry("_/_", (a, b) -> a / b),
            entry("_%_", (a, b) -> a % b),
            entry("_<_", (a, b) -> truth(a < b)),
            entry("_<=_", (a, b) -> truth(a <= b)),
            entry("_>_", (a, b) -> truth(a > b)),
            entry("_>=_", (a, b) -> truth(a >= b)),
            entry("_==_", (a, b) -> truth(a == b)),
            entry("_!=_", (a, b) -> truth(a != b)),
            entry("_&&_", (a, b) -> truth(a != 0 && b != 0)),
            entry("_||_", (a, b) -> truth(a != 0 || b != 0)),
            entry("pow", Math::pow),
            entry("min", Math::min),
            entry("max", Math::max));

    private interface Term extends ToDoubleFunction<Map<String, Double>> {}

    private final Set<String> names = new LinkedHashSet<>();
    private final Term root;

    private Formula(String text) {
        Source source = new Source(text);
        try {
            CelAbstractSyntaxTree tree = PARSER.parse(source.plain()).getAst();
            root = compile(tree.getExpr(), tree, source);
        } catch (CelValidationException e) {
            throw source.mistake(
                    e.getErrors().getFirst().getSourceLocation().getColumn(),
                    text.contains("^") || text.contains("**") ? "Write a power as pow(n, 3)." : EXAMPLE);
        }
    }

    /** @throws DunlinException with the position of the mistake, worded to follow the formula's name */
    public static Formula of(String text) {
        if (CACHE.size() >= CACHED) {
            CACHE.clear();
        }
        return CACHE.computeIfAbsent(text, Formula::new);
    }

    public Set<String> names() {
        return Collections.unmodifiableSet(names);
    }

    /** A name that has no value counts as NaN. */
    public double value(Map<String, Double> values) {
        return root.applyAsDouble(values);
    }

    private Term compile(CelExpr node, CelAbstractSyntaxTree tree, Source source) {
        int position = tree.getSource().getPositionsMap().getOrDefault(node.id(), 0);
        CelConstant constant = node.constantOrDefault();
        if (constant.getKind() == CelConstant.Kind.INT64_VALUE || constant.getKind() == CelConstant.Kind.DOUBLE_VALUE) {
            double number = constant.getKind() == CelConstant.Kind.INT64_VALUE
                    ? (double) constant.int64Value()
                    : constant.doubleValue();
            return _ -> number;
        }
        if (node.getKind() == CelExpr.ExprKind.Kind.IDENT) {
            String name = node.ident().name();
            names.add(name);
            return values -> values.getOrDefault(name, Double.NaN);
        }
        if (node.getKind() != CelExpr.ExprKind.Kind.CALL || node.call().target().isPresent()) {
            throw source.mistake(position, EXAMPLE);
        }
        String function = node.call().function();
        List<Term> terms = node.call().args().stream()
                .map(argument -> compile(argument, tree, source))
                .toList();
        DoubleUnaryOperator ofOne = OF_ONE.get(function);
        DoubleBinaryOperator ofTwo = OF_TWO.get(function);
        if (ofOne != null && terms.size() == 1) {
            return values -> ofOne.applyAsDouble(terms.getFirst().applyAsDouble(values));
        }
        if (ofTwo != null && terms.size() == 2) {
            return values -> ofTwo.applyAsDouble(
                    terms.get(0).applyAsDouble(values), terms.get(1).applyAsDouble(values));
        }
        if (function.equals("_?_:_")) {
            return values ->
                    terms.get(terms.get(0).applyAsDouble(values) != 0 ? 1 : 2).applyAsDouble(values);
        }
        throw source.mistake(
                position,
                ofOne != null || ofTwo != null
                        ? function + " takes " + (ofOne != null ? "one number." : "two numbers.")
                        : unknown(function));
    }

    private static String unknown(String function) {
        return Character.isLetter(function.charAt(0))
                ? "There is no function '" + function + "'." + Spelling.hint(function, List.of(FUNCTIONS.split(", ")))
                        + " There are: " + FUNCTIONS + "."
                : EXAMPLE;
    }

    private static double truth(boolean holds) {
        return holds ? 1 : 0;
    }

    /** Exact for powers of two, where a last digit too many would add a whole step to its ceiling. */
    public static double log2(double number) {
        int exponent = Math.getExponent(number);
        return exponent + Math.log(Math.scalb(number, -exponent)) / Math.log(2);
    }

    /** The shorter side of the squarest grid of so many CPUs. */
    public static double side(double count) {
        if (!(count >= 1 && count <= 1e8)) {
            return Double.NaN;
        }
        long whole = Math.round(count);
        long side = (long) Math.sqrt((double) whole);
        while (whole % side != 0) {
            side--;
        }
        return (double) side;
    }
}
