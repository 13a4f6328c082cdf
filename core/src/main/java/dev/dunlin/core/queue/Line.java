package dev.dunlin.core.queue;

import static java.util.Objects.requireNonNull;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.sharing.Account;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.SequencedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Waiting jobs of one shape and one expected time. If the first cannot start, none can, so a round looks only at that. */
public final class Line {
    record Key(Shape shape, long expectedMillis) {}

    record Place(Job job, Line line, double key) implements Comparable<Place> {
        @Override
        public int compareTo(Place other) {
            int byKey = Double.compare(key, other.key);
            return byKey != 0 ? byKey : Long.compare(job.arrival(), other.job.arrival());
        }
    }

    private final Shape shape;
    private final long expectedMillis;
    private final Account account;
    private final SequencedSet<Agent> reserved = new LinkedHashSet<>();
    final NavigableSet<Place> places = new TreeSet<>();

    /** Null while it is not in the order, because it is empty. */
    @Nullable
    Rank rank;

    long freshIn;

    Line(Key key, Account account) {
        shape = key.shape();
        expectedMillis = key.expectedMillis();
        this.account = account;
    }

    public Shape shape() {
        return shape;
    }

    /** 0 if it is unknown. */
    public long expectedMillis() {
        return expectedMillis;
    }

    public Account account() {
        return account;
    }

    public Rank rank() {
        return requireNonNull(rank);
    }

    public Job head() {
        return places.first().job();
    }

    public int size() {
        return places.size();
    }

    public Stream<Job> jobs() {
        return places.stream().map(Place::job);
    }

    /** The agents on which room is being gathered for it. */
    public SequencedSet<Agent> reserved() {
        return reserved;
    }
}
