package dev.dunlin.core.dispatch;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.queue.Line;

/** Keeps tasks out of room that other work was promised. */
public interface Safeguard {
    Safeguard NONE = new Safeguard() {
        @Override
        public boolean idle() {
            return true;
        }

        @Override
        public boolean allows(Line line, Agent agent, long now) {
            return true;
        }

        @Override
        public void starts(Line line, Agent agent, long now) {}
    };

    /** Whether it allows anything, for now. */
    boolean idle();

    boolean allows(Line line, Agent agent, long now);

    /** Is called before the slot is accounted. */
    void starts(Line line, Agent agent, long now);
}
