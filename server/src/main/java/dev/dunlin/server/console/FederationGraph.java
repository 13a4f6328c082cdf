package dev.dunlin.server.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static java.util.Objects.requireNonNull;

import dev.dunlin.api.FederationStatus;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.server.federation.Overviews;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Draws the tree of pools from left to right, with the way that one pool's work takes through it. */
final class FederationGraph {
    private static final int DRAWN = 80;
    private static final int WIDTH = 184;
    private static final int HEIGHT = 52;
    private static final int GAP = 128;
    private static final int ROW = HEIGHT + 16;

    private final FederationStatus status;
    private final String chosen;
    private final List<Overviews.Flow> flows;
    private final Map<String, FederationStatus.Member> members = new LinkedHashMap<>();
    private final Map<String, Integer> tops = new HashMap<>();

    /** Running tasks that have crossed the link above each pool: upwards, and downwards. */
    private final Map<String, Long> up = new HashMap<>();

    private final Map<String, Long> down = new HashMap<>();

    private FederationGraph(FederationStatus status, String chosen, List<Overviews.Flow> flows) {
        this.status = status;
        this.chosen = chosen;
        this.flows = flows;
        status.pools().forEach(member -> members.put(member.name(), member));
        for (Overviews.Flow flow : flows) {
            List<String> from = lineage(flow.home());
            List<String> to = lineage(flow.lender());
            if (!from.isEmpty() && !to.isEmpty()) {
                from.stream()
                        .filter(pool -> !to.contains(pool))
                        .forEach(pool -> up.merge(pool, flow.running(), Long::sum));
                to.stream()
                        .filter(pool -> !from.contains(pool))
                        .forEach(pool -> down.merge(pool, flow.running(), Long::sum));
            }
        }
    }

    /** @param flows those of the chosen pool */
    static DomContent card(FederationStatus status, String chosen, List<Overviews.Flow> flows) {
        return new FederationGraph(status, chosen, flows).draw();
    }

    /** The pool and those above it; none if it is out of reach. */
    private List<String> lineage(@Nullable String pool) {
        List<String> names = new ArrayList<>();
        for (FederationStatus.Member member = members.get(pool);
                member != null;
                member = members.get(member.parent())) {
            names.add(member.name());
        }
        return names;
    }

    /** Of a large federation: the pools that matter here, each with all above it, and then the highest. */
    private List<FederationStatus.Member> drawn() {
        Set<String> names = new HashSet<>();
        Stream.of(
                        Stream.of(status.name(), chosen),
                        flows.stream().flatMap(flow -> Stream.of(flow.home(), flow.lender())),
                        status.links().stream().map(FederationStatus.Neighbour::pool),
                        members.values().stream()
                                .sorted(Comparator.comparingInt(FederationStatus.Member::depth))
                                .map(FederationStatus.Member::name))
                .flatMap(pools -> pools)
                .forEach(pool -> names.addAll(names.size() < DRAWN ? lineage(pool) : List.of()));
        return members.values().stream()
                .filter(member -> names.contains(member.name()))
                .toList();
    }

    private DomContent draw() {
        List<FederationStatus.Member> drawn = drawn();
        // A first child stands beside its parent, so the pool that one looks at is never far from its ancestors.
        int row = -1;
        int lastDepth = Integer.MAX_VALUE;
        for (FederationStatus.Member member : drawn) {
            row += member.depth() > lastDepth ? 0 : 1;
            lastDepth = member.depth();
            tops.put(member.name(), 2 + row * ROW);
        }
        return Parts.card(
                "Pools",
                Parts.muted((drawn.size() < members.size() ? drawn.size() + " of " : "")
                        + Words.some(members.size(), "pool") + ", with the running tasks that " + chosen
                        + " sends and takes"),
                div(Svg.of("svg")
                                .attr(
                                        "width",
                                        drawn.stream()
                                                        .mapToInt(FederationGraph::left)
                                                        .max()
                                                        .orElse(0)
                                                + WIDTH
                                                + 2)
                                .attr("height", (row + 1) * ROW)
                                .with(drawn.stream()
                                        .filter(member -> member.parent() != null)
                                        .map(this::edge))
                                .with(drawn.stream().map(this::node)))
                        .withClass("graph"));
    }

    private static int left(FederationStatus.Member member) {
        return 2 + member.depth() * (WIDTH + GAP);
    }

    private int top(@Nullable String pool) {
        return requireNonNull(tops.get(pool));
    }

    private DomContent edge(FederationStatus.Member child) {
        int start = left(child) - GAP;
        int from = top(child.parent()) + HEIGHT / 2;
        int to = top(child.name()) + HEIGHT / 2;
        String line = from == to ? "" : "h16q8 0 8 8V" + (to - 8) + "q0 8 8 8";
        Long upward = up.get(child.name());
        Long downward = down.get(child.name());
        int middle = start + (GAP + 28) / 2;
        return each(
                Svg.of("path")
                        .attr("d", "M" + start + " " + from + line + "H" + left(child))
                        .withClass(upward == null && downward == null ? "edge" : "edge carrying"),
                upward == null
                        ? null
                        : Svg.words(middle, to - 8, "← " + Words.tasks(upward)).withClass("carried"),
                downward == null
                        ? null
                        : Svg.words(middle, to + 17, Words.tasks(downward) + " →")
                                .withClass("carried"));
    }

    private DomContent node(FederationStatus.Member member) {
        String name = member.name();
        String role = name.equals(status.name())
                ? "this pool"
                : status.links().stream()
                        .filter(link -> link.pool().equals(name)
                                && (link.up() || link.relation() == FederationStatus.Relation.FALLBACK))
                        .map(link -> link.relation().toString())
                        .findFirst()
                        .orElse(member.parent() == null ? "root" : "");
        return Svg.of("a")
                .attr("href", Address.of(Address.FEDERATION).with("pool", name))
                .attr("transform", "translate(" + left(member) + " " + top(name) + ")")
                .condAttr(name.equals(chosen), "aria-current", "true")
                .withClass(name.equals(status.name()) ? "node pool own" : "node pool")
                .explained("Show the tables and the work of " + name)
                .with(
                        Svg.rect(0, 0, WIDTH, HEIGHT).attr("rx", 8).withClass("box"),
                        Svg.words(12, 22, Words.shorten(name, 20)).withClass("name"),
                        Svg.words(12, 39, role).withClass("word"),
                        Svg.words(WIDTH - 12, 39, guests(name)).withClass("count"));
    }

    private String guests(String pool) {
        long running = flows.stream()
                .filter(flow -> flow.lender().equals(pool))
                .mapToLong(Overviews.Flow::running)
                .sum();
        return running == 0 ? "" : "runs " + Words.count(running);
    }
}
