package dev.dunlin.core.queue;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.policy.Order;
import dev.dunlin.api.policy.Waiting;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.matching.Matchmaker;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.sharing.Account;
import dev.dunlin.core.sharing.Ledger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All lines, kept in order from round to round. With fair share each user's lines have an order of their own, and a
 * pass merges those, so a change in a user's standing moves nothing.
 *
 * <p>A round leaves no line that could start on any agent. The next one therefore shows most lines only the agents
 * that have changed. A line that is <em>fresh</em> is shown all of them.
 */
public final class Lines {
    private static final Comparator<Line> BY_RANK = Comparator.comparing(Line::rank);

    private static final class Sorted {
        final List<Line> lines = new ArrayList<>();
        int cursor;
    }

    private final Matchmaker matchmaker;
    private final Ledger ledger;
    private final Map<Line.Key, Line> lines = new LinkedHashMap<>();
    private final Map<Job, Line.Place> places = new HashMap<>();
    private final Map<String, Sorted> byUser = new LinkedHashMap<>();
    private final List<Line> emptied = new ArrayList<>();
    private Order order;
    private boolean fair;
    private long round = 1;
    private long anyFreshIn;

    public Lines(Matchmaker matchmaker, Ledger ledger, Order order) {
        this.matchmaker = matchmaker;
        this.ledger = ledger;
        this.order = order;
        fair = order.sharesFairly();
    }

    public void reorder(Order chosen, long now) {
        List<Job> jobs = lines.values().stream().flatMap(Line::jobs).toList();
        jobs.forEach(job -> remove(job, now));
        byUser.clear();
        order = chosen;
        fair = chosen.sharesFairly();
        jobs.forEach(job -> add(job, now));
    }

    public @Nullable Line lineOf(Job job) {
        Line.Place place = places.get(job);
        return place == null ? null : place.line();
    }

    /** Does nothing if the job is there already. */
    public Line add(Job job, long now) {
        Line line = lineOf(job);
        if (line != null) {
            return line;
        }
        Shape shape = matchmaker.shape(job);
        line = lines.computeIfAbsent(
                new Line.Key(shape, job.terms().expectedMillis()),
                key -> new Line(key, ledger.account(shape.keep().task().user())));
        Line.Place place = new Line.Place(job, line, order.key(view(job, shape, now)));
        places.put(job, place);
        line.places.add(place);
        if (line.rank == null) {
            freshen(line);
        }
        rerank(line, now);
        return line;
    }

    public void remove(Job job, long now) {
        Line.Place place = places.remove(job);
        if (place != null) {
            place.line().places.remove(place);
            rerank(place.line(), now);
        }
    }

    public static Waiting view(Job job, Shape shape, long now) {
        return new WaitingJob(job, shape, now);
    }

    private Rank currentRank(Line line, long now) {
        Line.Place head = line.places.first();
        return new Rank(
                order.level(view(head.job(), line.shape(), now)),
                head.key(),
                head.job().arrival());
    }

    /** Moves the line to where it now belongs, even during a pass. */
    public void rerank(Line line, long now) {
        Rank rank = line.places.isEmpty() ? null : currentRank(line, now);
        if (Objects.equals(rank, line.rank)) {
            return;
        }
        Sorted sorted = byUser.computeIfAbsent(fair ? line.shape().task().user() : "", _ -> new Sorted());
        if (line.rank != null) {
            int at = Collections.binarySearch(sorted.lines, line, BY_RANK);
            sorted.lines.remove(at);
            sorted.cursor -= at < sorted.cursor ? 1 : 0;
        }
        line.rank = rank;
        if (rank == null) {
            emptied.add(line);
            return;
        }
        int at = -Collections.binarySearch(sorted.lines, line, BY_RANK) - 1;
        sorted.lines.add(at, line);
        sorted.cursor = Math.min(sorted.cursor, at);
    }

    /** Lets levels follow time, and makes every line fresh. */
    public void refresh(long now) {
        for (Sorted sorted : byUser.values()) {
            for (Line line : sorted.lines) {
                line.rank = currentRank(line, now);
                freshen(line);
            }
            sorted.lines.sort(BY_RANK);
        }
    }

    public void dropEmpty(Consumer<Line> onDrop) {
        for (Line line : emptied) {
            if (line.rank == null && lines.remove(new Line.Key(line.shape(), line.expectedMillis()), line)) {
                line.shape().release();
                onDrop.accept(line);
            }
        }
        if (!emptied.isEmpty()) {
            byUser.values().removeIf(sorted -> sorted.lines.isEmpty());
        }
        emptied.clear();
    }

    public void freshen(Line line) {
        freshen(line, round);
    }

    public void freshenNextRound(Line line) {
        freshen(line, round + 1);
    }

    private void freshen(Line line, long in) {
        line.freshIn = Math.max(line.freshIn, in);
        anyFreshIn = Math.max(anyFreshIn, in);
    }

    public boolean fresh(Line line) {
        return line.freshIn >= round;
    }

    public boolean anyFresh() {
        return anyFreshIn >= round;
    }

    public void endRound() {
        round++;
    }

    /** Those in this band or above. Each user's come in order. */
    public Stream<Line> downTo(double band) {
        return byUser.values().stream()
                .flatMap(sorted ->
                        sorted.lines.stream().takeWhile(line -> line.rank().band() >= band));
    }

    /** The rank that a job has or would have, be it waiting or not. */
    public Rank rank(Job job, Shape shape, long now) {
        Waiting view = view(job, shape, now);
        Line.Place place = places.get(job);
        return new Rank(order.level(view), place == null ? order.key(view) : place.key(), job.arrival());
    }

    /** The rank of one of a line's jobs, while the line stays where it is. */
    public Rank rankIn(Line line, Job job) {
        return new Rank(line.rank().level(), requireNonNull(places.get(job)).key(), job.arrival());
    }

    /** Negative if the first goes first. Its user counts as having had so many more CPUs. */
    public int compare(Rank a, Account ofA, long moreMilliCpus, Rank b, Account ofB, long now) {
        if (fair && ofA != ofB && a.band() == b.band()) {
            int byStanding = Double.compare(ofA.standing(moreMilliCpus, now), ofB.standing(0, now));
            if (byStanding != 0) {
                return byStanding;
            }
        }
        return a.compareTo(b);
    }

    public Pass pass(long now) {
        return new Pass(now);
    }

    /** Goes through the lines in order. Between two calls, only the jobs of the line last returned may come or go. */
    public final class Pass {
        private final PriorityQueue<Sorted> users;
        private @Nullable Sorted current;

        private Pass(long now) {
            users = new PriorityQueue<>((a, b) -> {
                Line first = a.lines.get(a.cursor);
                Line second = b.lines.get(b.cursor);
                return compare(first.rank(), first.account(), 0, second.rank(), second.account(), now);
            });
            for (Sorted sorted : byUser.values()) {
                sorted.cursor = 0;
                offer(sorted);
            }
        }

        private void offer(@Nullable Sorted sorted) {
            if (sorted != null && sorted.cursor < sorted.lines.size()) {
                users.add(sorted);
            }
        }

        /** The first line that was not skipped. */
        public @Nullable Line first() {
            if (!users.isEmpty() || current == null || current.cursor >= current.lines.size()) {
                offer(current);
                current = users.poll();
            }
            return current == null ? null : current.lines.get(current.cursor);
        }

        public void skip() {
            requireNonNull(current).cursor++;
        }
    }
}
