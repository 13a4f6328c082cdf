package dev.dunlin.simulator.input;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.TaskStatus;
import dev.dunlin.protocol.Describer;
import dev.dunlin.protocol.Description;
import dev.dunlin.protocol.Sweep;
import dev.dunlin.simulator.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values that a pool's tasks had, so that a replay learns from them as the pool did. */
public final class PastValues implements Workload.Descriptions {
    private record Place(long job, @Nullable String step) {}

    private record Part(Describer describer, List<byte[]> inputs) {}

    private final Map<Place, Part> parts = new HashMap<>();

    /** What {@link #add} needs of a task. */
    public static byte[] of(TaskStatus task) {
        return Sweep.inputWith(new ArrayList<>(task.values().values()));
    }

    /** A pool does not give out the arguments of Java functions, so their jobs are left out. */
    public void add(long job, JobSpec definition, List<byte[]> inputs) {
        if (definition.java() == null) {
            String step = definition.step() == null ? null : definition.step().name();
            parts.put(new Place(job, step), new Part(new Describer(definition), inputs));
        }
    }

    @Override
    public @Nullable Description of(long job, @Nullable String step, int position) {
        Part part = parts.get(new Place(job, step));
        return part == null ? null : part.describer.of(0, part.inputs.get(position));
    }
}
