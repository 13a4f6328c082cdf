package dev.dunlin.agent.workstation;

import dev.dunlin.api.Units;
import dev.dunlin.protocol.Restraint;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a workstation's agent may do, from readings and a monotonic time.
 *
 * <pre>
 * free       to suspended    input, battery, or idleness cannot be read
 * suspended  to handed back  one of those has lasted for too long
 * either     to free         none is left, and input has rested for long enough
 * </pre>
 *
 * Other programs' use of the CPU only keeps new tasks away. Those that run yield to it by their low priority.
 */
final class Courtesy {
    private final WorkstationSettings settings;
    private long inputAtMillis = Long.MIN_VALUE;
    private long wantedAtMillis = Long.MAX_VALUE;
    private @Nullable String blind;
    private boolean battery;
    private @Nullable Boolean lastBusy;
    private boolean busy;

    Courtesy(WorkstationSettings settings) {
        this.settings = settings;
    }

    /** Input is remembered, since a terminal's device vanishes with its session. */
    void idleFor(long idleMillis, long now) {
        blind = null;
        if (idleMillis < settings.idle().toMillis()) {
            inputAtMillis = Math.max(inputAtMillis, now - idleMillis);
        }
    }

    void cannotRead(String why) {
        blind = why;
    }

    void onBattery(boolean now) {
        battery = now;
    }

    /** Two readings in a row must agree, so that a short burst changes nothing. */
    void otherProgramsUse(double cpus) {
        boolean above = cpus > settings.otherCpus();
        if (lastBusy == null || lastBusy == above) {
            busy = above;
        }
        lastBusy = above;
    }

    @Nullable
    Restraint decide(long now) {
        String wanted = inputAtMillis > now - settings.idle().toMillis()
                ? "Its keyboard or mouse was used in the last "
                        + Units.formatMillis(settings.idle().toMillis()) + "."
                : blind != null
                        ? "It cannot tell whether its owner is away, because " + blind + "."
                        : battery ? "It runs on battery." : null;
        if (wanted != null) {
            wantedAtMillis = Math.min(wantedAtMillis, now);
            boolean overdue = now - wantedAtMillis >= settings.handBackAfter().toMillis();
            return new Restraint(overdue ? Restraint.Level.HAND_BACK : Restraint.Level.SUSPEND, wanted);
        }
        wantedAtMillis = Long.MAX_VALUE;
        if (lastBusy == null) {
            return new Restraint(Restraint.Level.FINISH, "It is measuring what other programs use.");
        }
        return busy
                ? new Restraint(
                        Restraint.Level.FINISH,
                        "Other programs use more than " + Units.formatNumber(settings.otherCpus(), 3) + " of its CPUs.")
                : null;
    }
}
