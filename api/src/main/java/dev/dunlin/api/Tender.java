package dev.dunlin.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answers to a call for proposals, and how the job would be awarded. It holds no room.
 *
 * @param bids the home's first
 * @param award empty if the job would be refused
 * @param refusal why, with the best that could be had
 */
public record Tender(
        List<Bid> bids, List<Lot> award, @Nullable String refusal) {

    /**
     * One pool's answer. Prices and times are for the whole job.
     *
     * @param pool empty for a home that has no name
     * @param price expected; null if the tasks' time is unknown
     * @param reserve what the budget must have for it
     * @param tasks how many it would take, by the deadline if there is one
     * @param trust null for the home
     * @param refusal why it would not take them all
     */
    public record Bid(
            String pool,
            boolean home,
            @Nullable Tariff tariff,
            @Nullable Credits price,
            @Nullable Credits reserve,
            Projection.@Nullable Range finish,
            @Nullable Long earliestDeadlineMillis,
            long tasks,
            @Nullable Double trust,
            @Nullable String refusal) {}

    /** The part of a job that goes to one pool. */
    public record Lot(
            String pool,
            boolean home,
            long tasks,
            Credits price,
            Credits reserve,
            @Nullable Long finishMillis) {}
}
