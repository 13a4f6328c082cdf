package dev.dunlin.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds what a purge may remove, from any thread and without holding up writes. {@link Purge} checks it again. */
public final class Inventory implements AutoCloseable {
    private static final int PAGE_JOBS = 64;

    /** About what a row takes beside its packed column, with its indexes. */
    private static final int ROW_BYTES = 64;

    private static final String JOB_BYTES = Purge.PARTS.stream()
            .map(part -> "(SELECT COALESCE(SUM(LENGTH(%s) + %d), 0) FROM %s WHERE %s)"
                    .formatted(part.packed(), ROW_BYTES, part.table(), part.rowsOf("jobs.id")))
            .collect(Collectors.joining(" + ", "LENGTH(definition) + " + ROW_BYTES + " + ", ""));

    public record Finished(long job, long atMillis, long bytes) {}

    private final Connections connections;

    public Inventory(Database database) {
        connections = new Connections(database);
    }

    /** The next few finished jobs to which a client may still be attached. */
    public List<Long> attended(long afterJob) {
        return connections.use(sql -> sql.list(
                "SELECT id FROM jobs WHERE finished_at IS NOT NULL AND wanted_at IS NULL AND id > ? ORDER BY id LIMIT "
                        + PAGE_JOBS,
                row -> row.getLong(1),
                afterJob));
    }

    /** Empty if the job is no longer finished. */
    public Optional<Finished> measure(long job) {
        return connections.use(sql -> sql.first(
                "SELECT id, finished_at, " + JOB_BYTES + " FROM jobs WHERE id = ? AND finished_at IS NOT NULL",
                Inventory::finished,
                job));
    }

    /** The few that finished first, of the jobs that no client has wanted since this time. */
    public List<Finished> oldest(long wantedByMillis) {
        return connections.use(sql -> sql.list(
                "SELECT id, finished_at, bytes FROM jobs WHERE wanted_at <= ? ORDER BY finished_at, id LIMIT "
                        + PAGE_JOBS,
                Inventory::finished,
                wantedByMillis));
    }

    private static Finished finished(ResultSet row) throws SQLException {
        return new Finished(row.getLong(1), row.getLong(2), row.getLong(3));
    }

    /** Of all finished jobs to which no client is attached. */
    public long bytes() {
        return connections.use(sql -> sql.number("SELECT SUM(bytes) FROM jobs WHERE wanted_at IS NOT NULL"));
    }

    public Set<String> usedBlobs() {
        return connections.use(OutputFiles::allUsed);
    }

    @Override
    public void close() {
        connections.close();
    }
}
