package dev.dunlin.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JavaCode;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Options;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class SubmissionsTest {
    private static final JobSpec ECHO = JobSpec.command("echo");

    private static void refused(JobSpec spec, DunlinException.Code code, String cause) {
        assertThatThrownBy(() -> Submissions.check(spec))
                .hasMessageContaining(cause)
                .isInstanceOfSatisfying(
                        DunlinException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code));
    }

    private static void bad(JobSpec spec, String cause) {
        refused(spec, DunlinException.Code.BAD_INPUT, cause);
    }

    @Test
    void refusesWhatNoProgramCouldReceive() {
        bad(JobSpec.command(" "), "no command");
        bad(JobSpec.command("echo", "a\0"), "NUL");
        bad(ECHO.param("p", List.of("\0")), "'p' contains a NUL");
        bad(ECHO.each(List.of("a", "\0")), "Row 2 contains a NUL");
    }

    @Test
    void refusesMalformedSweeps() {
        bad(ECHO.each(List.of()), "no rows");
        bad(ECHO.param("p", List.of()), "no values");
        bad(ECHO.array("1-2").each(List.of("a")), "cannot be combined");
        bad(ECHO.table(List.of("a", "b"), List.of(List.of("1"))), "Row 1 has 1 values for 2");
        bad(ECHO.table(List.of("a"), List.of(List.of("1"))).param("a", List.of("2")), "{a} is defined twice");
        bad(ECHO.param("{a}", List.of("1")), "brace");
        bad(JobSpec.shell("cat <<'END'\n{}\nEND").each(List.of("a")), "quoted here-document");
        bad(
                JobSpec.java(new JavaCode(List.of(), null), List.of(), Options.DEFAULTS)
                        .array("1"),
                "neither a command nor a sweep");
    }

    @Test
    void takesAJobUpToTheLimitAndNoMore() {
        Submissions.check(ECHO.array("1-" + Limits.TASKS_PER_JOB));
        refused(ECHO.array("0-" + Limits.TASKS_PER_JOB), DunlinException.Code.TOO_LARGE, "100,000,000");
        refused(ECHO.array("0-20000000:2"), DunlinException.Code.TOO_LARGE, "with steps");
    }

    @Test
    void aCrossProductCannotOverflowPastTheLimit() {
        JobSpec spec = ECHO;
        for (int i = 0; i < 8; i++) {
            spec = spec.param("p" + i, Collections.nCopies(256, "v"));
        }
        refused(spec, DunlinException.Code.TOO_LARGE, "cross product");
    }
}
