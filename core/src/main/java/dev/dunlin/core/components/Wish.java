package dev.dunlin.core.components;

import dev.dunlin.core.job.Demand;
import java.util.List;

/** The room that steps of one user need in one pool, all at once. */
public record Wish(List<Want> wants) {
    /**
     * @param demand with the key by which the step's tasks claim the room
     * @param expectedMillis 0 if it is unknown
     * @param embeddedJob the id of the job if only its own agent may run it; otherwise 0
     */
    public record Want(Demand demand, int tasks, long expectedMillis, long embeddedJob) {}
}
