package dev.dunlin.core.components;

import dev.dunlin.core.job.Demand;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.job.Tasks;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The room that steps of one user need in one pool, all at once. */
public record Wish(List<Want> wants) {
    /**
     * @param demand with the key by which the step's tasks claim the room
     * @param expectedMillis 0 if it is unknown
     * @param embeddedJob the id of the job if only its own agent may run it; otherwise 0
     */
    public record Want(Demand demand, int tasks, long expectedMillis, long embeddedJob) {}

    /** The key of a step's room starts with the name of its group. */
    public static String key(String group, String unique) {
        return group + " " + unique;
    }

    /** Null unless the step starts together with others. */
    public static @Nullable String groupOf(Job step) {
        String key = step.terms().demand().roomKey();
        return key == null ? null : key.split(" ", 2)[0];
    }

    /** For each group among the steps of an embedded job, which have one agent for them all. */
    public static List<Wish> ofEmbedded(Collection<Job> steps) {
        Map<String, List<Want>> groups = new LinkedHashMap<>();
        for (Job step : steps) {
            String group = step.terms().embedded() && step.waits(Tasks.BLOCKED) ? groupOf(step) : null;
            if (group != null) {
                groups.computeIfAbsent(group, _ -> new ArrayList<>())
                        .add(new Want(
                                step.terms().demand(),
                                step.tasks().delayed(Tasks.BLOCKED).getCardinality(),
                                0,
                                step.publicId()));
            }
        }
        return groups.values().stream().map(Wish::new).toList();
    }
}
