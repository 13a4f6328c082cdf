package dev.dunlin.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Options;
import dev.dunlin.api.Staging;
import dev.dunlin.api.TaskFile;
import dev.dunlin.protocol.Holdings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CloseToFileTest {
    private static final String HASH = "a".repeat(64);
    private static final long SIZE = 1L << 30;

    private final TestPool pool = TestPool.simulated();

    private static Options.Builder withInput() {
        return TestPool.task()
                .staging(Staging.NONE.withIn("data").withFiles(List.of(new TaskFile("data", HASH, SIZE, false))));
    }

    private String place(Options.Builder options) {
        long job = pool.submit(1, TestPool.ENDLESS, options);
        pool.settle();
        return pool.agents().stream()
                .filter(agent -> agent.running().stream().anyMatch(run -> run.job() == job))
                .findFirst()
                .orElseThrow()
                .name();
    }

    @ParameterizedTest
    @ValueSource(strings = {"default", "priority/close-to-file"})
    void theHolderFillsFirstAndThenTheFastestLink(String policy) {
        pool.policy(policy);
        pool.agent("slow", 2, Map.of(Holdings.BANDWIDTH, 1e6));
        pool.agent("fast", 1, Map.of(Holdings.BANDWIDTH, 1e9));
        pool.agent(
                "holder",
                2,
                Map.of(Holdings.BANDWIDTH, 1e3, Holdings.FACT, Holdings.write(Map.of(Holdings.keyOfFile(HASH), SIZE))));

        assertThat(Stream.generate(() -> place(withInput())).limit(4))
                .containsExactly("holder", "holder", "fast", "slow");
    }

    @Test
    void aPreferenceComesFirst() {
        pool.agent("holder", 1, Map.of(Holdings.FACT, Holdings.write(Map.of(Holdings.keyOfFile(HASH), SIZE))));
        pool.agent("liked", 1);

        assertThat(place(withInput().prefer("agent.name == 'liked' ? 1 : 0"))).isEqualTo("liked");
    }
}
