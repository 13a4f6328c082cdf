package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.ComponentPlan;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Lending;
import dev.dunlin.api.Options;
import dev.dunlin.api.Step;
import dev.dunlin.api.TaskStatus;
import dev.dunlin.protocol.Users;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Two linked pools: "home" with one CPU, and "lab" with two. */
class ComponentsAcrossPoolsTest {
    private static final LinkedPools POOLS = new LinkedPools();

    @RegisterExtension
    static final AfterAllCallback CLOSING = POOLS::afterEach;

    private static LinkedPools.Site home;
    private static LinkedPools.Site lab;

    @TempDir
    static Path place;

    @BeforeAll
    static void link() throws IOException {
        lab = POOLS.inProcess("lab").shareAll();
        home = POOLS.inProcess("home").shareAll().linkTo(lab);
        Files.setPosixFilePermissions(place, PosixFilePermissions.fromString("rwxrwxrwx")); // guests may have accounts
        String user = Users.ofThisProcess();
        home.sandbox.agent("near", Sandbox.serving(List.of(Users.guest(user, "lab")), "--cpus", "1"));
        lab.sandbox.agent("far", Sandbox.serving(List.of(Users.guest(user, "home")), "--cpus", "2"));
    }

    private static JobSpec step(Step place, int tasks, UnaryOperator<Options.Builder> options) {
        return JobSpec.command("true")
                .array("1-" + tasks)
                .options(options.apply(Options.builder()).build())
                .as(place);
    }

    private static List<String> agents(LinkedPools.Site site, long job) {
        return site.sandbox.finished(Long.toString(job)).stream()
                .map(TaskStatus::agent)
                .toList();
    }

    private static JobSpec pipeline(long bytes) {
        return JobSpec.workflow(List.of(
                step(Step.named("extract"), 1, options -> options.pool("home")),
                JobSpec.command("echo", "crunch")
                        .array("1-2")
                        .options(Options.builder()
                                .estimate(Duration.ofHours(1))
                                .data("extract", bytes)
                                .build())
                        .as(Step.named("crunch").after("extract"))));
    }

    @Test
    void aStepGoesToTheQuickerPoolUnlessItsDataTakesTooLong() {
        Sandbox.await(
                () -> home.api().plan(pipeline(1000)).steps().getLast().pool().equals("lab"));
        assertThat(home.api().plan(pipeline(1L << 50)).steps())
                .extracting(ComponentPlan.Entry::pool)
                .containsExactly("home", "home");

        long job = home.api().submit(pipeline(1000)).id();

        assertThat(agents(home, job)).containsExactly("near", "far@lab", "far@lab");
        assertThat(home.sandbox.run("explain", Long.toString(job)).succeeded().out())
                .contains("extract -> home (fixed)", "crunch -> lab", "It spans 2 pools", "A transfer to lab");
    }

    @Test
    void aPlainJobRunsOnlyInItsPoolAndOnlyIfTheTermsAllow() {
        assertThat(agents(home, Long.parseLong(home.sandbox.submit("--pool", "lab", "--budget", "5", "--", "true"))))
                .containsExactly("far@lab");
        assertThat(home.sandbox
                        .run("submit", "--pool", "lap", "--", "true")
                        .succeeded()
                        .err())
                .contains("waits for the pool 'lap'");

        home.links().borrow("shut", new Lending.Terms(List.of(), List.of(), null));
        assertThatThrownBy(() -> home.sandbox.submit(
                        JobSpec.command("true"), Options.builder().pool("shut")))
                .hasMessageContaining("does not send");
        assertThatThrownBy(() -> home.sandbox.submit(
                        JobSpec.command("true"), Options.builder().pool("lab").on("far")))
                .hasMessageContaining("stays at home");
    }

    /** Neither pool could run either job alone, and each job needs all the CPUs of both. */
    @Test
    void rivalJobsFromTwoHomesStartNowhereUntilEachHasAllItsRoom() throws IOException {
        String blocker = lab.sandbox.submit(
                JobSpec.shell(Sandbox.GATE), Options.builder().pool("lab"));
        Sandbox.await(() -> lab.sandbox.counts(blocker).running() == 1);
        JobSpec coupled = JobSpec.workflow(List.of(
                meeting("ocean", 2, Options.builder()),
                meeting("air", 1, Options.builder().data("ocean", 1000))));
        for (LinkedPools.Site site : List.of(home, lab)) {
            Sandbox.await(() -> site.api().plan(coupled).steps().stream()
                    .map(ComponentPlan.Entry::pool)
                    .toList()
                    .equals(List.of("lab", "home")));
        }

        long first = home.api().submit(coupled).id();
        Sandbox.await(
                () -> reservation(home, first).contains("waits for room in the pool lab, and holds room in home"));
        long second = lab.api().submit(coupled).id();
        Sandbox.await(() -> reservation(lab, second).contains("waits for room in the pool home."));
        assertThat(home.api().status(first).counts().waiting()).isEqualTo(3);
        assertThat(lab.api().status(second).counts().waiting()).isEqualTo(3);

        lab.sandbox.write("go", "");

        assertThat(agents(home, first)).containsExactly("far@lab", "far@lab", "near");
        assertThat(agents(lab, second)).containsExactly("far", "far", "near@home");
        assertThat(home.api().status(first).counts().succeeded()).isEqualTo(3);
        assertThat(lab.api().status(second).counts().succeeded()).isEqualTo(3);
    }

    /** Its tasks end only once all three of the job run, and fail before unclaimed room would be given up. */
    private static JobSpec meeting(String name, int tasks, Options.Builder options) {
        return JobSpec.shell("cd \"$PLACE\"; touch $$; all=$((($(ls | wc -l) + 2) / 3 * 3));"
                        + " until [ $(ls | wc -l) -ge $all ]; do sleep 0.05; done")
                .array("1-" + tasks)
                .options(options.together("climate")
                        .timeLimit(Duration.ofSeconds(25))
                        .env("PLACE", place.toString())
                        .build())
                .as(Step.named(name));
    }

    private static String reservation(LinkedPools.Site site, long job) {
        return String.join(" ", site.api().plan(job).orElseThrow().reservations());
    }
}
