package dev.dunlin.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Channel;
import dev.dunlin.api.Counts;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.IndexRanges;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.Output;
import dev.dunlin.api.Rule;
import dev.dunlin.api.Scheduling;
import dev.dunlin.api.TaskState;
import dev.dunlin.core.Decisions;
import dev.dunlin.core.Event;
import dev.dunlin.core.Pool;
import dev.dunlin.core.PoolSetup;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.core.policy.Policies;
import dev.dunlin.core.sharing.Usage;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.Sweep;
import dev.dunlin.protocol.wire.Blobs;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every database must do for a server. */
abstract class StoreContract {
    static final JobSpec SPEC = JobSpec.command("echo", "{}")
            .each(List.of("a", "b", "c"))
            .options(Options.builder().user("ann").priority(3).build());
    static final AgentProfile AGENT = new AgentProfile("a", "1", Resources.of(2, 0, Map.of()), 0, 1, null, null, null);

    @TempDir
    Path folder;

    Database database;

    abstract Database newDatabase();

    @BeforeEach
    void createDatabase() {
        database = newDatabase();
    }

    Store open() {
        return new Store(database, 0);
    }

    static Attempt success(int task, String output) {
        return new Attempt(
                task,
                1,
                "a",
                TaskState.SUCCEEDED,
                null,
                0,
                null,
                5,
                6,
                7,
                8L,
                new Output(output.length(), output.getBytes(UTF_8), false),
                Output.NONE,
                Output.NONE);
    }

    /** Submits a job of three tasks, of which an agent gets two. */
    static Pool start(Store store) {
        Pool pool = new Pool(PoolSetup.simulated(Policies.builtIn()));
        long job = store.addJob("key", "it's ☃", SPEC.definition(), 1000);
        InputChunk.split(1, new Sweep(SPEC).inputs()).forEach(chunk -> store.addInputs(job, chunk));
        pool.handle(new Event.Submitted(job, JobTerms.of(SPEC), IndexRanges.parse("1-3"), 1), 1000);
        pool.handle(new Event.AgentJoined(new FromAgent.Hello(AGENT, Map.of(), List.of())), 1000);
        store.save(pool.decide(1000));
        return pool;
    }

    static void end(Store store, Pool pool, Attempt... attempts) {
        pool.handle(new Event.AgentSpoke("a", List.of(new FromAgent.Ended(1, List.of(attempts)))), 2000);
        store.save(pool.decide(2000));
        store.commit();
    }

    @Test
    void whatWasCommittedIsReadBack() {
        try (Store store = open()) {
            end(store, start(store), success(2, "b"));
        }
        try (Store store = open()) {
            assertThat(store.liveJobs()).containsExactly(1L);
            assertThat(store.jobWithKey("key")).contains(1L);
            assertThat(store.job(1)).contains(new JobRow(1, "it's ☃", "ann", 3, false, 1000, 0, null));
            assertThat(store.definition(1)).isEqualTo(SPEC.definition());
            assertThat(store.inputs(1, 3).get(3)).asString(UTF_8).isEqualTo("c");
            assertThat(store.agents()).containsExactly(AGENT);
            assertThat(store.load(1).tasks().held("a")).containsExactly(1, 3);
            assertThat(store.addJob(null, "next", SPEC, 0)).isEqualTo(2);
        }
    }

    @Test
    void whatWasNotCommittedIsSeenOnlyByItsWriterAndThenGone() {
        try (Store store = open();
                History history = new History(database)) {
            Pool pool = start(store);
            pool.handle(new Event.AgentSpoke("a", List.of(new FromAgent.Ended(1, List.of(success(1, "a"))))), 2000);
            store.save(pool.decide(2000));
            assertThat(store.jobWithKey("key")).contains(1L);
            assertThat(history.page(1, 0, store.cursor()).attempts()).isEmpty();
        }
        try (Store store = open()) {
            assertThat(store.jobs(Long.MAX_VALUE, 10)).isEmpty();
            assertThat(store.agents()).isEmpty();
        }
    }

    @Test
    void finishedJobIsArchivedWithItsHistory() {
        try (Store store = open();
                History history = new History(database)) {
            Pool pool = start(store);
            end(store, pool, success(2, "b"), success(1, "a"));
            long between = store.cursor();
            end(store, pool, success(3, "c"));

            assertThat(store.liveJobs()).isEmpty();
            assertThat(store.job(1).orElseThrow().archivedCounts()).isEqualTo(new Counts(0, 0, 3, 0, 0, 0, 0));
            assertThat(store.load(1).finished()).isTrue();
            assertThat(history.page(1, 0, store.cursor()).attempts())
                    .extracting(Attempt::task)
                    .containsExactly(2, 1, 3);
            assertThat(history.page(1, between, store.cursor()).attempts())
                    .usingRecursiveFieldByFieldElementComparator()
                    .containsExactly(success(3, "c"));
            assertThat(history.attempts(1, List.of(1, 3), 0, between))
                    .hasEntrySatisfying(1, found -> assertThat(found).hasSize(1))
                    .containsEntry(3, List.of());
        }
    }

    @Test
    void changesStayInOrderOverARestart() {
        try (Store store = open()) {
            start(store);
            store.commit();
        }
        try (Store store = open()) {
            Pool pool = new Pool(PoolSetup.simulated(Policies.builtIn()));
            pool.handle(new Event.AgentRestored(AGENT), 1500);
            pool.handle(new Event.Restored(store.load(1)), 1500);
            pool.handle(new Event.AgentDied("a"), 1500);
            store.save(pool.decide(1500));
            store.commit();
            assertThat(store.load(1).tasks().ready()).containsExactly(1, 2, 3);
            assertThat(store.load(1).tasks().attempt(1)).isEqualTo(2);
            assertThat(store.agents()).isEmpty();
        }
    }

    @Test
    void outputIsReadFromAnyOffsetAndMayBeSentTwice() {
        try (Store store = open();
                History history = new History(database)) {
            for (int i = 0; i < 2; i++) {
                store.addOutput(new FromAgent.Chunk(1, 1, 1, Channel.STDOUT, 0, new byte[] {0, 1, 2}), 0);
                store.addOutput(new FromAgent.Chunk(1, 1, 1, Channel.STDOUT, 3, new byte[] {-1, -2}), 0);
            }
            store.addOutput(new FromAgent.Chunk(1, 1, 1, Channel.STDOUT, 0, new byte[] {9}), 1);
            store.commit();

            assertThat(history.output(1, 1, 1, 0, Channel.STDOUT, 2)).containsExactly(2, -1, -2);
            assertThat(history.output(1, 1, 1, 0, Channel.STDOUT, 5)).isEmpty();
            assertThat(history.output(1, 1, 1, 1, Channel.STDOUT, 0)).containsExactly(9);
            assertThat(history.output(1, 1, 1, 0, Channel.STDERR, 0)).isEmpty();
        }
    }

    @Test
    void settingsAndUsageAreReplaced() {
        Scheduling settings =
                Scheduling.DEFAULT.withResource("licence", 2L).withRule("r", new Rule("r", "true", "false"));
        try (Store store = open()) {
            for (Scheduling each : List.of(Scheduling.DEFAULT.withResource("old", 1L), settings)) {
                store.saveScheduling(each);
                store.save(new Decisions(
                        List.of(),
                        Map.of(),
                        Map.of("ann", new Usage(each.rules().size() + 0.5, 7)),
                        List.of()));
            }
            store.commit();
        }
        try (Store store = open()) {
            assertThat(store.scheduling()).isEqualTo(settings);
            assertThat(store.usage()).isEqualTo(Map.of("ann", new Usage(1.5, 7)));
        }
    }

    @Test
    void newerFormatIsRefusedUntouched() {
        try (Store store = open();
                Sql sql = new Sql(database)) {
            start(store);
            store.commit();
            sql.execute("INSERT INTO migrations (format) VALUES (?)", Migrations.FORMAT + 1);

            assertThatThrownBy(this::open).isInstanceOf(DunlinException.class).hasMessageContaining("Upgrade Dunlin");
            assertThat(sql.number("SELECT COUNT(*) FROM migrations")).isEqualTo(Migrations.FORMAT + 1);
            assertThat(store.liveJobs()).containsExactly(1L);
        }
    }

    @Test
    void blobIsKeptOnlyUnderItsOwnHash() throws IOException {
        byte[] content = new byte[2_500_000];
        new Random(1).nextBytes(content);
        String hash = Blobs.hash(new ByteArrayInputStream(content));
        open().close();
        try (BlobStore blobs = new BlobStore(database, new Blobs(folder))) {
            assertThatThrownBy(() -> blobs.put(hash, InputStream.nullInputStream()))
                    .hasMessageContaining("SHA-256");
            assertThat(blobs.has(hash)).isFalse();

            blobs.put(hash, new ByteArrayInputStream(content));
            if (database.shared()) {
                Files.delete(blobs.file(hash));
            }
            assertThat(blobs.file(hash)).hasBinaryContent(content);
        }
    }
}
