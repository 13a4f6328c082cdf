package dev.dunlin.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.ToAgent;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MembershipTest {
    private final TestPool pool = TestPool.live();
    private AgentProfile known;
    private AgentProfile fresh;

    @BeforeEach
    void anAgentRunsATask() {
        known = pool.agent("a", 1).profile;
        fresh = new AgentProfile("a", "fresh", known.resources(), 0, 0, null, null, null);
        pool.submit(1, TestPool.ENDLESS, TestPool.task());
        pool.settle();
    }

    private FromAgent.Hello successorOf(String instance) {
        return new FromAgent.Hello(fresh, Map.of(), List.of(), new FromAgent.Predecessor(instance, 0));
    }

    @Test
    void aSuccessorWaitsOnlyForTheOldLinkToBreak() {
        FromAgent.Hello hello = successorOf(known.instance());
        assertThat(pool.core().answer(hello)).isInstanceOf(ToAgent.Deferred.class);
        pool.handle(new Event.AgentDisconnected("a"));
        assertThat(pool.core().succeeds(hello)).isTrue();
        assertThat(pool.core().answer(hello)).isInstanceOf(ToAgent.Welcome.class);
    }

    @Test
    void resultsOnDiskFromAnotherPoolAreNotTaken() {
        FromAgent.Hello hello = successorOf("elsewhere");
        pool.handle(new Event.AgentDisconnected("a"));
        assertThat(pool.core().succeeds(hello)).isFalse();
        assertThat(pool.core().answer(hello)).isInstanceOf(ToAgent.Deferred.class);
    }

    @Test
    void resultsInMemoryFromAnotherPoolAreDroppedBeforeJoining() {
        AgentProfile stranger = new AgentProfile("b", "elsewhere", known.resources(), 0, 0, null, null, null);
        var hello = new FromAgent.Hello(stranger, Map.of(), List.of(new FromAgent.Held(1, 0, Map.of(), Map.of(1, 1))));
        assertThat(pool.core().answer(hello)).isInstanceOf(ToAgent.Reset.class);
    }
}
