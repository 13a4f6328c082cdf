package dev.dunlin.store;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Channel;
import dev.dunlin.api.JobUpdate;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** Reads ended attempts and their output, from any thread and without holding up writes. It sees only what is committed. */
public final class History implements AutoCloseable {
    private static final int CONNECTIONS = 4;

    /** About how much one call returns. */
    private static final int PAGE_BYTES = 1 << 20;

    private final Path file;
    private final Semaphore turns = new Semaphore(CONNECTIONS);
    private final Queue<Sql> idle = new ConcurrentLinkedQueue<>();

    public History(Path file) {
        this.file = file;
    }

    private <T> T read(Function<Sql, T> query) {
        turns.acquireUninterruptibly();
        try {
            Sql sql = Objects.requireNonNullElseGet(idle.poll(), () -> new Sql(file));
            try {
                return query.apply(sql);
            } finally {
                idle.add(sql);
            }
        } finally {
            turns.release();
        }
    }

    /** The next page of what happened between two cursors. Its cursor is {@code until} if that was all. */
    public JobUpdate page(long job, long after, long until) {
        List<Attempt> attempts = new ArrayList<>();
        List<JobUpdate.Dropped> dropped = new ArrayList<>();
        return read(sql -> {
            var page = new Sql.Visitor() {
                long bytes;
                long cursor = until;

                @Override
                public boolean visit(ResultSet row) throws SQLException {
                    byte[] packed = row.getBytes("packed");
                    if (row.getInt("block") == Packing.DROPPED_BLOCK) {
                        Collections.addAll(dropped, Packing.unpack(packed, JobUpdate.Dropped[].class));
                    } else {
                        attempts.addAll(Packing.unpackAttempts(packed));
                    }
                    bytes += packed.length;
                    if (bytes >= PAGE_BYTES) {
                        cursor = row.getLong("sequence");
                    }
                    return bytes < PAGE_BYTES;
                }
            };
            sql.visit(
                    "SELECT sequence, block, packed FROM history WHERE job = ? AND sequence > ? AND sequence <= ? ORDER BY sequence",
                    page,
                    job,
                    after,
                    until);
            return new JobUpdate(job, page.cursor, attempts, dropped, null);
        });
    }

    /** The attempts of these tasks that ended between two cursors, oldest first. */
    public Map<Integer, List<Attempt>> attempts(long job, Collection<Integer> tasks, long after, long until) {
        Map<Integer, List<Attempt>> found = new HashMap<>();
        Set<Integer> blocks = new TreeSet<>();
        for (int task : tasks) {
            found.put(task, new ArrayList<>());
            blocks.add(task / Packing.BLOCK_TASKS);
        }
        Sql.Visitor collect = row -> {
            for (Attempt attempt : Packing.unpackAttempts(row.getBytes(1))) {
                List<Attempt> own = found.get(attempt.task());
                if (own != null) {
                    own.add(attempt);
                }
            }
            return true;
        };
        return read(sql -> {
            for (int block : blocks) {
                sql.visit(
                        "SELECT packed FROM history WHERE job = ? AND block = ? AND sequence > ? AND sequence <= ? ORDER BY sequence",
                        collect,
                        job,
                        block,
                        after,
                        until);
            }
            return found;
        });
    }

    /** Some of an attempt's output from an offset on, not counting its tail. Empty if there is no more yet. */
    public byte[] output(long job, int task, int attempt, int rank, Channel channel, long offset) {
        String key = "job = ?1 AND task = ?2 AND attempt = ?3 AND channel = ?4 AND node_rank = ?6";
        ByteArrayOutputStream page = new ByteArrayOutputStream();
        Sql.Visitor append = row -> {
            byte[] bytes = row.getBytes("bytes");
            int skip = Math.clamp(offset - row.getLong("start_offset"), 0, bytes.length);
            page.write(bytes, skip, bytes.length - skip);
            return page.size() < PAGE_BYTES;
        };
        return read(sql -> {
            sql.visit(
                    "SELECT start_offset, bytes FROM output WHERE " + key
                            + " AND start_offset >= (SELECT MAX(start_offset) FROM output WHERE " + key
                            + " AND start_offset <= ?5) ORDER BY start_offset",
                    append,
                    job,
                    task,
                    attempt,
                    channel.toString(),
                    offset,
                    rank);
            return page.toByteArray();
        });
    }

    @Override
    public void close() {
        turns.acquireUninterruptibly(CONNECTIONS);
        for (Sql sql = idle.poll(); sql != null; sql = idle.poll()) {
            sql.close();
        }
        turns.release(CONNECTIONS);
    }
}
