package dev.dunlin.core.dispatch;

import dev.dunlin.core.matching.AgentClass;
import dev.dunlin.core.matching.Match;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.queue.Line;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The utility of each pair of a line and a class: the mean of both sides' preferences, each scaled so its best is 100. */
final class Utilities {
    static final double BEST = 100;

    /** The preferences that one side has among its candidates. */
    private static final class Scale {
        double least;
        double most = Double.NEGATIVE_INFINITY;

        void see(double preference) {
            if (!Double.isNaN(preference)) {
                least = Math.min(least, preference);
                most = Math.max(most, preference);
            }
        }

        /** Negative preferences are shifted up first. */
        double apply(double preference) {
            if (Double.isNaN(preference)) {
                return most == Double.NEGATIVE_INFINITY ? BEST : 0;
            }
            return preference == most ? BEST : BEST * ((preference / 2 - least / 2) / (most / 2 - least / 2));
        }
    }

    /** The line and the class go by their positions. */
    record Pair(int line, int agentClass, double utility) {}

    private Utilities() {}

    /** The allowed pairs. */
    static List<Pair> of(List<Line> lines, List<AgentClass> classes) {
        record Allowed(int line, int agentClass, Match match) {}

        List<Scale> ofLines = Stream.generate(Scale::new).limit(lines.size()).toList();
        List<Scale> ofClasses =
                Stream.generate(Scale::new).limit(classes.size()).toList();
        List<Allowed> allowed = new ArrayList<>();
        for (int line = 0; line < lines.size(); line++) {
            Shape shape = lines.get(line).shape();
            for (int agents = 0; agents < classes.size(); agents++) {
                Match match = shape.match(classes.get(agents));
                if (match != null) {
                    ofLines.get(line).see(match.taskPreference());
                    ofClasses.get(agents).see(match.agentPreference());
                    allowed.add(new Allowed(line, agents, match));
                }
            }
        }
        return allowed.stream()
                .map(pair -> new Pair(
                        pair.line(),
                        pair.agentClass(),
                        (ofLines.get(pair.line()).apply(pair.match().taskPreference())
                                        + ofClasses
                                                .get(pair.agentClass())
                                                .apply(pair.match().agentPreference()))
                                / 2))
                .toList();
    }
}
