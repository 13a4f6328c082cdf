package dev.dunlin.core.prediction;

/** How long one kind of task runs on any machine, in a form that is quick enough to ask for each agent on offer. */
public interface HostTimes {
    /** The median; 0 if it is unknown. */
    double millisOn(Host host);

    /** From 1 for a machine that has not run such a task, down towards 0. */
    default double doubtAbout(Host host) {
        return 0;
    }

    /** With nothing but the user's word, which is taken to be for a machine of speed 1. */
    static HostTimes declared(long millis) {
        return new HostTimes() {
            @Override
            public double millisOn(Host host) {
                return (double) millis / host.speed();
            }

            @Override
            public double doubtAbout(Host host) {
                return 1;
            }
        };
    }
}
