package dev.dunlin.core.fleet;

import java.util.Comparator;

/** Slots of one share that were opened at one moment, and so are expected to end together. */
final class Stint {
    static final Comparator<Stint> BY_END = (a, b) ->
            a.endMillis != b.endMillis ? Long.compare(a.endMillis, b.endMillis) : Long.compare(a.turn, b.turn);

    final Share share;
    final long startMillis;
    private final long turn;
    int slots;

    /** 0 if it is unknown. */
    long endMillis;

    /** @param turn differs between any two stints */
    Stint(Share share, long startMillis, long endMillis, long turn) {
        this.share = share;
        this.startMillis = startMillis;
        this.endMillis = endMillis;
        this.turn = turn;
    }
}
