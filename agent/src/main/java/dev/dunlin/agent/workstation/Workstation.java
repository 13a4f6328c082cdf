package dev.dunlin.agent.workstation;

import dev.dunlin.agent.process.Launcher;
import dev.dunlin.protocol.Restraint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the machine for the signs of its owner. One thread asks it, several times a second. */
public final class Workstation implements AutoCloseable {
    private static final String SYSTEM = System.getProperty("os.name");

    /** With no task to suspend, there is no hurry to notice input. */
    private static final long RESTING_MILLIS = 2000;

    private static final long SURVEY_MILLIS = 5000;

    private final WorkstationSettings settings;
    private final List<IdleSource> sources;
    private final Courtesy courtesy;
    private final OtherPrograms others = new OtherPrograms();
    private @Nullable Restraint verdict;
    private long listenAtMillis = Long.MIN_VALUE;
    private long surveyAtMillis = monotonicMillis() + 1000;

    public Workstation(WorkstationSettings settings, Launcher launcher) {
        this.settings = settings;
        courtesy = new Courtesy(settings);
        sources = (settings.sources().isEmpty() ? IdleSources.usual(SYSTEM, System.getenv()) : settings.sources())
                .stream().map(IdleSources::open).toList();
        launcher.lowerPriority();
        if (SYSTEM.startsWith("Windows")) {
            try {
                Windows.lowerPriority();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static long monotonicMillis() {
        return Math.floorDiv(System.nanoTime(), 1_000_000);
    }

    /**
     * Null if the machine is free.
     *
     * @param active whether the agent has tasks
     */
    public @Nullable Restraint look(boolean active) {
        long now = monotonicMillis();
        if (now >= surveyAtMillis) {
            surveyAtMillis = now + SURVEY_MILLIS;
            courtesy.otherProgramsUse(others.cpus(active));
            courtesy.onBattery(!settings.onBattery() && onBattery());
            listenAtMillis = now;
        }
        // What was read is judged at once, or input that came since would seem to have rested.
        if (active || now >= listenAtMillis) {
            listenAtMillis = now + RESTING_MILLIS;
            listen(now);
            verdict = courtesy.decide(now);
        }
        return verdict;
    }

    private void listen(long now) {
        try {
            long least = Long.MAX_VALUE;
            for (IdleSource source : sources) {
                least = Math.min(least, source.idleMillis());
            }
            courtesy.idleFor(least, now);
        } catch (IOException e) {
            courtesy.cannotRead(String.valueOf(e.getMessage()));
        }
    }

    private static boolean onBattery() {
        try {
            return SYSTEM.startsWith("Windows")
                    ? Windows.onBattery()
                    : SYSTEM.startsWith("Mac") ? MacOs.onBattery() : PowerSupplies.onBattery(PowerSupplies.FOLDER);
        } catch (IOException e) {
            return true; // what cannot be known counts against working
        }
    }

    @Override
    public void close() {
        sources.forEach(IdleSource::close);
    }
}
