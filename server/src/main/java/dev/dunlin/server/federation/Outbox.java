package dev.dunlin.server.federation;

import dev.dunlin.api.Limits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/**
 * What waits to go over one link. Pipes take turns, and only a window of their bytes is ever on its way, so a small
 * frame never queues in a socket behind a large file. What steers the link and its pipes goes first.
 */
final class Outbox {
    private static final int PACKET_BYTES = 64 << 10;
    private static final int TURN_BYTES = 16 << 10;

    private final Queue<Item> urgent = new ArrayDeque<>();
    private final LinkedHashMap<Long, Queue<Item>> turns = new LinkedHashMap<>();
    private long queuedBytes;
    private long unconfirmedBytes;
    private boolean closed;

    /** False if it holds too much. */
    synchronized boolean add(Item item) {
        if (closed) {
            return true;
        }
        if (item.type() == Item.Type.BRANCH) { // each tells all, so in a storm of joins the newest will do
            urgent.stream().filter(Outbox::isBranch).forEach(stale -> queuedBytes -= stale.cost());
            urgent.removeIf(Outbox::isBranch);
        }
        switch (item.type()) {
            case OPEN, PIECE, FRAME, CLOSE ->
                turns.computeIfAbsent(item.number(), _ -> new ArrayDeque<>()).add(item);
            case RECEIPT, BRANCH, LINEAGE, EVICT, FAREWELL, CREDIT -> urgent.add(item);
        }
        queuedBytes += item.cost();
        notifyAll();
        return queuedBytes <= Limits.UNSENT_BYTES;
    }

    private static boolean isBranch(Item item) {
        return item.type() == Item.Type.BRANCH;
    }

    synchronized void confirm(long bytes) {
        unconfirmedBytes = Math.max(0, unconfirmedBytes - Math.max(0, bytes));
        notifyAll();
    }

    /** The items of the next packet; none if there are none in that time. */
    synchronized List<Item> take(long waitMillis) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(waitMillis);
        while (!closed && urgent.isEmpty() && !pipesMayGo() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        List<Item> items = new ArrayList<>();
        int bytes = move(urgent, items, PACKET_BYTES);
        while (bytes < PACKET_BYTES && pipesMayGo()) {
            Map.Entry<Long, Queue<Item>> turn = turns.pollFirstEntry();
            bytes += move(turn.getValue(), items, TURN_BYTES);
            if (!turn.getValue().isEmpty()) {
                turns.put(turn.getKey(), turn.getValue());
            }
        }
        queuedBytes -= bytes;
        return items;
    }

    /** A pipe must not overtake the news of the pool that it comes from. */
    private boolean pipesMayGo() {
        return urgent.isEmpty() && !turns.isEmpty() && unconfirmedBytes < Limits.WINDOW_BYTES;
    }

    private static int move(Queue<Item> from, List<Item> to, int enough) {
        int bytes = 0;
        while (bytes < enough && !from.isEmpty()) {
            to.add(from.remove());
            bytes += to.getLast().cost();
        }
        return bytes;
    }

    synchronized void sent(int packetBytes) {
        unconfirmedBytes += packetBytes;
    }

    synchronized void close() {
        closed = true;
        urgent.clear();
        turns.clear();
        notifyAll();
    }
}
