package dev.dunlin.core;

import static dev.dunlin.core.TestPool.ENDLESS;
import static dev.dunlin.core.TestPool.MINUTE;
import static dev.dunlin.core.TestPool.SECOND;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Component;
import dev.dunlin.api.Credits;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.Prices;
import dev.dunlin.core.components.Desk;
import dev.dunlin.core.components.Wish;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.core.supply.Recruitment;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.Hours;
import dev.dunlin.protocol.Resources;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Room that is held for steps that start together, and what a pool offers an agent. */
class HeldRoomTest {
    private final TestPool pool = TestPool.live();

    private static Options.Builder claiming(String key) {
        return task().component(Component.NONE.assign(new Component.Assigned(null, key, null)));
    }

    private Desk.State ask(String key, int tasks) {
        JobTerms terms =
                JobTerms.of(JobSpec.command("work").options(claiming(key).build()));
        Wish wish = new Wish(List.of(new Wish.Want(terms.demand(), tasks, 0, 0)));
        return pool.core()
                .desk()
                .ask(new Desk.Ask<>(key, wish, 0, false), pool.now())
                .state();
    }

    private Desk.State keepAsking(String key, int tasks, int seconds) {
        for (int second = 0; second < seconds && ask(key, tasks) == Desk.State.GATHERING; second++) {
            pool.run(SECOND);
        }
        return ask(key, tasks);
    }

    @Test
    void roomIsGatheredFromABusyPoolAndGoesOnlyToItsTasks() {
        pool.agent("a", 2);
        pool.agent("b", 2);
        long others = pool.submit(1000, (_, task) -> new FakeAgent.Outcome(SECOND * (2 + task % 5), null), task());
        pool.run(SECOND);

        assertThat(ask("key", 3)).isEqualTo(Desk.State.GATHERING);
        assertThat(keepAsking("key", 3, 10)).isEqualTo(Desk.State.HELD);
        long urgent = pool.submit(4, ENDLESS, task().priority(9));
        long impostor = pool.submit(3, ENDLESS, claiming("key").user("bob"));
        pool.run(7 * SECOND);
        assertThat(pool.runningOn(others)).isEmpty();
        assertThat(pool.runningOn(urgent)).hasSize(1);
        assertThat(pool.runningOn(impostor)).isEmpty();

        long step = pool.submit(3, MINUTE, claiming("key"));
        pool.settle();
        assertThat(pool.runningOn(step)).hasSize(3);
        assertThat(ask("key", 3)).isEqualTo(Desk.State.USED);
    }

    @Test
    void quickTasksInBacklogsMakeWay() {
        pool.agent("a", 2);
        pool.submit(100_000, 10, task());
        pool.run(SECOND);
        assertThat(keepAsking("key", 2, 3)).isEqualTo(Desk.State.HELD);
    }

    @Test
    void roomThatIsNotAskedForAgainGoesToWaitingWork() {
        pool.agent("a", 2);
        pool.settle();
        assertThat(ask("key", 2)).isEqualTo(Desk.State.HELD);
        long job = pool.submit(2, MINUTE, task());
        pool.settle();
        assertThat(pool.explain(job).obstacles())
                .anyMatch(each -> each.subject().contains("start together"));

        pool.finish(job, 2 * MINUTE);

        assertThat(pool.startOf(job)).isEqualTo(Desk.LEASE_MILLIS);
    }

    @Test
    void roomIsRefusedIfItCouldNeverBeHadAndLostWithItsAgent() {
        pool.agent("a", 2);
        pool.settle();
        assertThat(ask("big", 3)).isEqualTo(Desk.State.GONE);
        assertThat(ask("key", 2)).isEqualTo(Desk.State.HELD);
        pool.kill("a");
        assertThat(ask("key", 2)).isEqualTo(Desk.State.GONE);
    }

    private double minutesOffered(Hours hours) {
        pool.settle();
        AgentProfile profile =
                new AgentProfile("new", "", Resources.of(2, 0, Map.of()), 0, 0, null, null, null).withHours(hours);
        return pool.core().supplies().workFor(profile, Map.of("site", "lab"), pool.now()).stream()
                        .mapToDouble(Recruitment.Work::taskMillis)
                        .sum()
                / MINUTE;
    }

    @Test
    void anAgentIsOfferedItsPartOfTheWaitingWorkThatFitsItAndItsHours() {
        pool.submit(100, MINUTE, task().cpus(4));
        pool.submit(100, MINUTE, task().require("agent.site == 'office'"));
        assertThat(minutesOffered(Hours.ALWAYS)).isZero();

        pool.submit(8, ENDLESS, task().estimate(Duration.ofMinutes(10)));
        assertThat(minutesOffered(Hours.ALWAYS)).isEqualTo(80);
        assertThat(minutesOffered(Hours.ALWAYS.until(pool.now() + 20 * MINUTE))).isEqualTo(40);
        assertThat(minutesOffered(Hours.ALWAYS.until(pool.now() + 5 * MINUTE))).isZero();

        assertThat(new Recruitment.Work(Resources.of(2, 0, Map.of()), 9, 3, 30 * MINUTE)
                        .credits(new Prices(Credits.parse("5"), Credits.ZERO, Map.of(), Credits.parse("0.5"))))
                .isEqualTo(6.5);

        pool.agent("rival", 2);
        assertThat(minutesOffered(Hours.ALWAYS)).isEqualTo(30);
    }
}
