package dev.dunlin.agent.workstation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.protocol.Restraint;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CourtesyTest {
    private static final long MINUTE = 60_000;

    private final Courtesy courtesy =
            new Courtesy(new WorkstationSettings(Duration.ofMinutes(5), Duration.ofMinutes(10), 0.5, false, List.of()));

    private Restraint.Level at(long minute, long idleMillis) {
        courtesy.idleFor(idleMillis, minute * MINUTE);
        Restraint restraint = courtesy.decide(minute * MINUTE);
        return restraint == null ? null : restraint.level();
    }

    @Test
    void aShortVisitSuspendsAndALongOneHandsBack() {
        courtesy.otherProgramsUse(0);
        assertThat(at(-10, Long.MAX_VALUE)).isNull();
        assertThat(at(0, 0)).isEqualTo(Restraint.Level.SUSPEND);
        assertThat(at(4, Long.MAX_VALUE)).as("after a logout").isEqualTo(Restraint.Level.SUSPEND);
        assertThat(at(5, 5 * MINUTE)).isNull();

        assertThat(at(20, 0)).isEqualTo(Restraint.Level.SUSPEND);
        assertThat(at(29, 0)).isEqualTo(Restraint.Level.SUSPEND);
        assertThat(at(30, MINUTE)).isEqualTo(Restraint.Level.HAND_BACK);
        assertThat(at(34, 5 * MINUTE)).isNull();
    }

    @Test
    void aBatteryOrASourceThatFailsCountsAsTheOwner() {
        courtesy.otherProgramsUse(0);
        courtesy.cannotRead("it is dark");
        assertThat(courtesy.decide(0))
                .isEqualTo(new Restraint(
                        Restraint.Level.SUSPEND, "It cannot tell whether its owner is away, because it is dark."));
        courtesy.onBattery(true);
        assertThat(at(10, Long.MAX_VALUE)).isEqualTo(Restraint.Level.HAND_BACK);
        courtesy.onBattery(false);
        assertThat(at(11, Long.MAX_VALUE)).isNull();
    }

    @Test
    void otherProgramsKeepOnlyNewTasksAwayAndABurstChangesNothing() {
        assertThat(at(0, Long.MAX_VALUE)).as("before the first reading").isEqualTo(Restraint.Level.FINISH);
        assertThat(Stream.of(0.1, 2.0, 0.1, 2.0, 2.0, 0.1, 2.0, 0.1, 0.5).map(cpus -> {
                    courtesy.otherProgramsUse(cpus);
                    return at(0, Long.MAX_VALUE) == Restraint.Level.FINISH;
                }))
                .containsExactly(false, false, false, false, true, true, true, true, false);
    }
}
