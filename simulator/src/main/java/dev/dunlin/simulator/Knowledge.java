package dev.dunlin.simulator;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.core.prediction.Predictions;
import dev.dunlin.protocol.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What a simulated pool may know of run times. */
public record Knowledge(Set<String> predictors, boolean oracle) {
    public static final Knowledge LEARNT = new Knowledge(Set.copyOf(Predictions.NAMES), false);

    private static final String NONE = "none";
    private static final String ORACLE = "oracle";

    /** @param names of predictors, or {@code none} or {@code oracle} alone */
    public static Knowledge of(List<String> names) {
        List<String> all = new ArrayList<>(Predictions.NAMES);
        all.addAll(List.of(NONE, ORACLE));
        for (String name : names) {
            if (!all.contains(name)) {
                throw badInput("There is no predictor '" + name + "'." + Spelling.hint(name, all) + " The choices are: "
                        + String.join(", ", all) + ".");
            }
            if (!Predictions.NAMES.contains(name)) {
                if (names.size() > 1) {
                    throw badInput("'" + name + "' cannot be combined with other predictors.");
                }
                return new Knowledge(Set.of(), name.equals(ORACLE));
            }
        }
        return new Knowledge(Set.copyOf(names), false);
    }
}
