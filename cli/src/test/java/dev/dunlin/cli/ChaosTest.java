package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.store.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The long form is {@code scripts/test -Dtest=ChaosTest -Dchaos.tasks=100000 -Dchaos.kills=50}. */
class ChaosTest {
    private static final int TASKS = Integer.getInteger("chaos.tasks", 4000);
    private static final int KILLS = Integer.getInteger("chaos.kills", 4);

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void sweepSurvivesKillsOfServersAndAgentsAndACrashOfTheDatabase() throws IOException {
        try (TestPostgres postgres = TestPostgres.start()) {
            String database = postgres.newDatabase();
            List<Supplier<Running>> starters = List.of(
                    () -> sandbox.server("--db", database),
                    () -> sandbox.server("--db", database),
                    () -> sandbox.agent("a", "--cpus", "2"),
                    () -> sandbox.agent("b", "--cpus", "2"));
            List<Running> processes =
                    new ArrayList<>(starters.stream().map(Supplier::get).toList());
            Path ran = sandbox.write("ran", "");
            Files.createDirectory(sandbox.work().resolve("locks"));
            // Two attempts at once would meet at the lock, and with no retries that fails the job.
            Running run = sandbox.start(
                    "run",
                    "--array",
                    "1-" + TASKS,
                    "--shell",
                    "exec 9>locks/{index}; flock -n 9 && printf . >>ran && echo {index}");

            Random random = new Random(1);
            List<Integer> victims = new ArrayList<>(IntStream.range(0, KILLS)
                    .mapToObj(kill -> kill % starters.size())
                    .toList());
            Collections.shuffle(victims, random);
            for (int kill = 0; kill < KILLS; kill++) {
                long due = (long) (TASKS * 0.9 * (kill + random.nextDouble()) / KILLS);
                Sandbox.await(() -> Files.size(ran) > due || !run.process().isAlive());
                int victim = victims.get(kill);
                processes.get(victim).kill();
                processes.set(victim, starters.get(victim).get());
                if (kill == KILLS / 2) {
                    postgres.crash();
                    postgres.resume();
                }
            }

            assertThat(run.succeeded().out())
                    .isEqualTo(IntStream.rangeClosed(1, TASKS)
                            .mapToObj(task -> task + "\n")
                            .collect(Collectors.joining()));
            assertThat(sandbox.counts("1").succeeded()).isEqualTo(TASKS);
            System.out.println(TASKS + " tasks ran " + Files.size(ran) + " times through " + KILLS + " kills.");
        }
    }
}
