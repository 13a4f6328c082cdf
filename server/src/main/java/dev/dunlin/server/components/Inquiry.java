package dev.dunlin.server.components;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Staging;
import java.util.List;

/**
 * Steps of one user, as a pool is asked about them.
 *
 * @param embeddedJob the id of the job if only its own agent may run it; otherwise 0
 */
record Inquiry(String user, List<Item> items, long embeddedJob) {
    record Item(JobSpec definition, int tasks) {
        Item {
            if (tasks < 1) {
                throw badInput("A step needs a task.");
            }
        }

        /** Without its files and its environment, which bear on nothing that is asked. */
        static Item of(JobSpec step, int tasks) {
            return new Item(
                    step.definition()
                            .as(null)
                            .options(step.options().toBuilder()
                                    .staging(Staging.NONE)
                                    .withoutEnv()
                                    .build()),
                    tasks);
        }
    }

    Inquiry {
        if (items.isEmpty() || items.size() > Limits.COMPONENTS) {
            throw badInput("A pool can be asked about 1 to " + Limits.COMPONENTS + " steps.");
        }
    }
}
