package dev.dunlin.core.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class MinCostFlowTest {
    private static final long NO_WAY = 1_000_000;

    @Property(seed = "1", tries = 500)
    void itCostsAsLittleAsTheBestOfAllWays(@ForAll long seed) {
        Random random = new Random(seed);
        int[] supplies = random.ints(3, 0, 3).toArray();
        int[] room = random.ints(4, 0, 3).toArray();
        long[][] costs = Stream.generate(() -> random.longs(room.length, 0, 12)
                        .map(cost -> cost > 9 ? NO_WAY : cost)
                        .toArray())
                .limit(supplies.length)
                .toArray(long[][]::new);
        MinCostFlow flow = new MinCostFlow();
        int[] from = IntStream.of(supplies).map(_ -> flow.addNode()).toArray();
        Map<MinCostFlow.Arc, Long> arcs = new HashMap<>();
        for (int seat = 0; seat < room.length; seat++) {
            int node = flow.addNode();
            flow.addArc(node, MinCostFlow.SINK, room[seat], 0);
            for (int i = 0; i < from.length; i++) {
                if (costs[i][seat] != NO_WAY) {
                    arcs.put(flow.addArc(from[i], node, 9, costs[i][seat]), costs[i][seat]);
                }
            }
        }
        boolean sent = IntStream.range(0, from.length).allMatch(i -> flow.supply(from[i], supplies[i]));
        long cost = arcs.entrySet().stream()
                .mapToLong(arc -> arc.getKey().flow() * arc.getValue())
                .sum();
        assertThat(sent ? cost : NO_WAY).isEqualTo(cheapest(0, supplies, room, costs));
    }

    private static long cheapest(int supplier, int[] supplies, int[] room, long[][] costs) {
        if (supplier == supplies.length) {
            return 0;
        }
        if (supplies[supplier] == 0) {
            return cheapest(supplier + 1, supplies, room, costs);
        }
        long best = NO_WAY;
        supplies[supplier]--;
        for (int seat = 0; seat < room.length; seat++) {
            if (room[seat]-- > 0) {
                best = Math.min(best, costs[supplier][seat] + cheapest(supplier, supplies, room, costs));
            }
            room[seat]++;
        }
        supplies[supplier]++;
        return best;
    }
}
