package dev.dunlin.core.model;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.PerformanceModel;
import dev.dunlin.expression.Formula;
import dev.dunlin.protocol.Describer;
import dev.dunlin.protocol.Spelling;
import dev.dunlin.protocol.Sweep;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A model as a sum of terms, each of which gets a factor from a {@link Fit}: one for each work formula, one for starting
 * all messages, and one for their bytes.
 */
public final class Terms {
    public static final String CPUS = "cpus";
    public static final String INPUT_BYTES = "inputBytes";

    private record Part(PerformanceModel.Part given, Map<String, Formula> work, Map<String, Formula> settings) {}

    private final PerformanceModel model;
    private final Map<String, Formula> let = new LinkedHashMap<>();
    private final List<Part> parts = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    private final Set<String> inputs = new LinkedHashSet<>();

    /** @throws DunlinException if a formula has a mistake */
    public Terms(PerformanceModel model) {
        this.model = model;
        model.let().forEach((name, text) -> {
            if (name.equals(CPUS) || !name.matches("[A-Za-z_]\\w*")) {
                throw badInput("'" + name + "' cannot name a formula. Use letters, digits and _, and not 'cpus'.");
            }
            let.put(name, compile("'" + name + "'", text));
        });
        for (PerformanceModel.Part part : model.parts()) {
            parts.add(new Part(part, compile(part, part.work()), compile(part, part.settings())));
            part.work()
                    .keySet()
                    .forEach(name -> names.add(part.work().size() == 1 ? part.name() : part.name() + ": " + name));
        }
        boolean messages = model.parts().stream()
                .anyMatch(part -> part.pattern() != PerformanceModel.Pattern.SERIAL
                        && part.pattern() != PerformanceModel.Pattern.INDEPENDENT);
        if (messages) {
            names.addAll(List.of("message starts", "message bytes"));
        }
        inputs.remove(CPUS);
    }

    private Map<String, Formula> compile(PerformanceModel.Part part, Map<String, String> texts) {
        Map<String, Formula> formulas = new LinkedHashMap<>();
        texts.forEach((name, text) -> formulas.put(name, compile(label(part, name), text)));
        return formulas;
    }

    private static String label(PerformanceModel.Part part, String formula) {
        return "'" + formula + "' of the part '" + part.name() + "'";
    }

    private Formula compile(String what, String text) {
        Formula formula = formula(what, text);
        for (String name : formula.names()) {
            if (model.let().containsKey(name) && !let.containsKey(name)) {
                throw badInput("The formula " + what + " uses '" + name + "' before that is defined.");
            }
            if (!let.containsKey(name)) {
                inputs.add(name);
            }
        }
        return formula;
    }

    /** @param what such as {@code 'work'} */
    public static Formula formula(String what, String text) {
        try {
            return Formula.of(text);
        } catch (DunlinException e) {
            throw new DunlinException(e.code(), "The formula " + what + " " + e.getMessage());
        }
    }

    public PerformanceModel model() {
        return model;
    }

    public List<String> names() {
        return List.copyOf(names);
    }

    /** What the formulas use and the model does not define, the number of CPUs aside. */
    public Set<String> inputs() {
        return inputs;
    }

    /** @param advice says where the missing one was sought, and has %s for its name */
    public void checkGiven(Collection<String> given, String advice) {
        for (String name : inputs) {
            if (!given.contains(name)) {
                List<String> known = new ArrayList<>(given);
                known.addAll(let.keySet());
                known.add(CPUS);
                throw badInput(
                        "The model uses '" + name + "', " + advice.replace("%s", name) + Spelling.hint(name, known));
            }
        }
    }

    /**
     * Refuses a job whose model has a mistake, or needs a number that its first task lacks.
     *
     * @param supposed the names of numbers that it has besides its own
     */
    public static void check(JobSpec spec, Set<String> supposed) {
        if (spec.options().model() != null) {
            new Terms(spec.options().model()).checkSuits(spec, supposed);
        }
    }

    private void checkSuits(JobSpec spec, Set<String> supposed) {
        Sweep sweep = new Sweep(spec);
        if (sweep.size() > 0) {
            int task = sweep.tasks().get(0);
            byte[] input = sweep.hasInputs() ? sweep.inputs().getFirst() : new byte[0];
            Set<String> given = new LinkedHashSet<>(
                    new Describer(spec).of(task, input).parameters().keySet());
            given.addAll(supposed);
            given.add(INPUT_BYTES);
            checkGiven(
                    given,
                    "and the job has no such number. It has: " + String.join(", ", given)
                            + ". Give it as in --param %s=100.");
        }
    }

    /**
     * In the order of {@link #names}.
     *
     * @throws DunlinException if a formula comes to no number, or to a negative one
     */
    public double[] of(Map<String, Double> parameters, double cpus, Hardware hardware) {
        Map<String, Double> values = new HashMap<>(parameters);
        values.put(CPUS, cpus);
        let.forEach((name, formula) -> values.putIfAbsent(name, formula.value(values)));
        double[] terms = new double[names.size()];
        int next = 0;
        for (Part part : parts) {
            Map<String, Double> settings = evaluate(part, part.settings(), values);
            double repeat = settings.getOrDefault("repeat", 1.0);
            Cost cost = Cost.of(part.given().pattern(), settings, cpus);
            if (!Double.isFinite(cost.share())) {
                throw badInput("The part '" + part.given().name() + "' has no blocks, or a grid without CPUs.");
            }
            for (double work : evaluate(part, part.work(), values).values()) {
                terms[next++] = repeat * work * cost.share() / hardware.speed();
            }
            for (Cost.Messages sent : cost.messages()) {
                double count = repeat * (model.sharedNetwork() ? sent.inAll() : sent.inTurn());
                terms[terms.length - 2] += count * hardware.messages().startSeconds(sent.bytes());
                terms[terms.length - 1] += count * hardware.messages().transferSeconds(sent.bytes());
            }
        }
        return terms;
    }

    private static Map<String, Double> evaluate(Part part, Map<String, Formula> formulas, Map<String, Double> values) {
        Map<String, Double> results = new LinkedHashMap<>();
        formulas.forEach((name, formula) -> {
            double value = formula.value(values);
            // The bound leaves room for a fit to multiply and square it.
            if (!(value >= 0 && value <= 1e40)) {
                throw badInput("The formula " + label(part.given(), name) + " comes to " + value
                        + ". It must be between 0 and 1e40.");
            }
            results.put(name, value);
        });
        return results;
    }
}
