package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What to suppose in a prediction, in place of what the job says. Each combination gets a row. Start from {@link #NONE}.
 *
 * @param params by the name of a placeholder, or of an option on the command line
 * @param cpus for each task, on each of its nodes
 * @param agents none for wherever such tasks usually run
 */
public record Variation(Map<String, List<String>> params, List<Double> cpus, List<String> agents) {
    public static final Variation NONE = new Variation(Map.of(), List.of(), List.of());

    public Variation {
        params = Collections.unmodifiableMap(new LinkedHashMap<>(params));
        cpus = List.copyOf(cpus);
        agents = List.copyOf(agents);
        cpus.forEach(count -> Options.builder().cpus(count).build());
        long rows = (long) Math.max(1, cpus.size()) * Math.max(1, agents.size());
        for (Map.Entry<String, List<String>> param : params.entrySet()) {
            if (param.getValue().isEmpty()) {
                throw badInput("The parameter '" + param.getKey() + "' has no values.");
            }
            rows = Math.min(rows, Integer.MAX_VALUE) * param.getValue().size();
        }
        if (rows > Limits.PREDICTED_ROWS) {
            throw badInput("A prediction may have at most " + Limits.PREDICTED_ROWS
                    + " combinations of values, CPU counts and agents.");
        }
    }

    public Variation param(String name, List<String> values) {
        Map<String, List<String>> more = new LinkedHashMap<>(params);
        if (more.put(name, List.copyOf(values)) != null) {
            throw badInput("The parameter '" + name + "' is given twice.");
        }
        return new Variation(more, cpus, agents);
    }

    public Variation cpus(double... counts) {
        return new Variation(params, Arrays.stream(counts).boxed().toList(), agents);
    }

    public Variation on(String... names) {
        return new Variation(params, cpus, Stream.of(names).toList());
    }

    /** Of the parameters' values. The last name changes fastest. */
    public List<Map<String, String>> combinations() {
        List<Map<String, String>> all = List.of(Map.of());
        for (Map.Entry<String, List<String>> param : params.entrySet()) {
            List<Map<String, String>> longer = new ArrayList<>();
            for (Map<String, String> before : all) {
                for (String value : param.getValue()) {
                    Map<String, String> combination = new LinkedHashMap<>(before);
                    combination.put(param.getKey(), value);
                    longer.add(combination);
                }
            }
            all = longer;
        }
        return all;
    }

    /** The job with a placeholder for each parameter that it lacks, if it can take more. */
    public JobSpec declareIn(JobSpec job) {
        JobSpec declared = job;
        if (job.steps().isEmpty() && job.java() == null && job.array() == null) {
            for (Map.Entry<String, List<String>> param : params.entrySet()) {
                if (!job.params().containsKey(param.getKey()) && !job.columns().contains(param.getKey())) {
                    declared = declared.param(param.getKey(), param.getValue());
                }
            }
        }
        return declared;
    }
}
