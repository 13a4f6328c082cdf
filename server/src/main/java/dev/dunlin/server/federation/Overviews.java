package dev.dunlin.server.federation;

import dev.dunlin.api.DiscoveryState;
import dev.dunlin.api.LoanStatus;
import dev.dunlin.server.access.Caller;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What any pool tells of itself for another's console: its tables, and how much work flows to and from it. */
public final class Overviews {
    private static final String KIND = "mesh.overview";
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    /** All loans between two pools in one direction. It names no user and no job. */
    public record Flow(String home, String lender, int loans, long running, long held, long attempts) {
        private static Flow of(LoanStatus status) {
            return new Flow(
                    status.loan().home(),
                    status.loan().lender(),
                    1,
                    status.running(),
                    status.held(),
                    status.tally().attempts());
        }

        private Flow plus(Flow more) {
            return new Flow(
                    home,
                    lender,
                    loans + more.loans,
                    running + more.running,
                    held + more.held,
                    attempts + more.attempts);
        }
    }

    public record Overview(DiscoveryState discovery, List<Flow> flows) {}

    private final Mesh mesh;
    private final Supplier<DiscoveryState> discovery;
    private final Supplier<List<LoanStatus>> loans;

    public Overviews(Mesh mesh, Supplier<DiscoveryState> discovery, Supplier<List<LoanStatus>> loans) {
        this.mesh = mesh;
        this.discovery = discovery;
        this.loans = loans;
        mesh.onCall(KIND, Boolean.class, (_, _) -> own());
    }

    /** This pool's, as far as the caller may see their jobs. */
    public List<LoanStatus> loans(Caller caller) {
        return loans.get().stream()
                .filter(status -> caller.admin()
                        || (status.borrowed() && caller.actsFor(status.loan().user())))
                .toList();
    }

    private Overview own() {
        Map<String, Flow> flows = new TreeMap<>();
        loans.get().stream()
                .map(Flow::of)
                .forEach(flow -> flows.merge(flow.home() + " " + flow.lender(), flow, Flow::plus));
        return new Overview(discovery.get(), List.copyOf(flows.values()));
    }

    /** Empty if that pool does not answer. */
    public Optional<Overview> of(String pool) {
        return pool.equals(mesh.name())
                ? Optional.of(own())
                : mesh.call(pool, KIND, true, Overview.class, TIMEOUT)
                        .handle((overview, _) -> Optional.ofNullable(overview))
                        .join();
    }
}
