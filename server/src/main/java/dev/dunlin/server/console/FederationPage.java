package dev.dunlin.server.console;

import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.DiscoveryCounters;
import dev.dunlin.api.DiscoveryState;
import dev.dunlin.api.FederationStatus;
import dev.dunlin.api.Lending;
import dev.dunlin.api.LoanStatus;
import dev.dunlin.api.TableEntry;
import dev.dunlin.api.Units;
import dev.dunlin.protocol.text.Facts;
import dev.dunlin.protocol.text.TermsLine;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.federation.LinkControl;
import dev.dunlin.server.federation.Overviews;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.Gate;
import dev.dunlin.server.http.Searches;
import dev.dunlin.server.http.WebServer;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import j2html.tags.DomContent;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tree of pools, any pool's tables and the work that flows through it, and this pool's links and terms. */
public final class FederationPage implements WebServer.Routes {
    private static final int ROWS = 200;

    private final LinkControl control;
    private final Overviews overviews;

    public FederationPage(LinkControl control, Overviews overviews) {
        this.control = control;
        this.overviews = overviews;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(Address.FEDERATION, Page.handler(this::page), Access.USER);
        new LinkForms(control).addTo(routes);
    }

    private Page page(Context context) {
        Caller caller = Gate.caller(context);
        FederationStatus status = control.status();
        String own = status.name();
        DomContent heading = Parts.heading(null, h1("Federation"), iff(caller.admin(), LinkForms.openers(status)));
        if (own == null) {
            return Page.live(
                    "Federation",
                    Address.FEDERATION,
                    heading,
                    Parts.card(
                            "Pools",
                            null,
                            Parts.empty(
                                    "This pool stands alone",
                                    "Pools that are linked lend each other spare machines, each on its own terms.")));
        }
        String chosen = requireNonNullElse(Searches.text(context, "pool"), own);
        Lending.checkPool(chosen);
        Optional<Overviews.Overview> overview = overviews.of(chosen);
        List<Overviews.Flow> flows = overview.map(Overviews.Overview::flows).orElse(List.of());
        return Page.live(
                "Federation",
                Address.FEDERATION,
                heading,
                FederationGraph.card(status, chosen, flows),
                overview.map(known -> each(flows(chosen, flows), tables(chosen, known.discovery())))
                        .orElseGet(() ->
                                Parts.banner("silent", "paused", text("The pool " + chosen + " does not answer."))),
                chosen.equals(own) ? loans(overviews.loans(caller)) : null,
                links(own, status.links(), caller.admin()),
                terms(own, status.lending(), caller.admin()));
    }

    private static DomContent pool(String name) {
        return Parts.to(Address.of(Address.FEDERATION).with("pool", name), name);
    }

    private static <T> List<T> first(List<T> rows) {
        return rows.subList(0, Math.min(rows.size(), ROWS));
    }

    private static String cut(List<?> rows) {
        return rows.size() > ROWS ? "The first " + ROWS + " of " + Words.count(rows.size()) + ". " : "";
    }

    private static @Nullable DomContent flows(String pool, List<Overviews.Flow> flows) {
        return flows.isEmpty()
                ? null
                : Parts.card(
                        "Work of " + pool,
                        Parts.muted(cut(flows) + "Of the jobs under way"),
                        new Table<Overviews.Flow>(flow -> "flow-" + flow.home() + "." + flow.lender())
                                .column("From", flow -> pool(flow.home()))
                                .wide("Runs at", flow -> pool(flow.lender()))
                                .number("Loans", Overviews.Flow::loans)
                                .minor()
                                .number("Running", flow -> Words.count(flow.running()))
                                .number("Handed over", flow -> Words.count(flow.held()))
                                .minor()
                                .number("Ended", flow -> Words.count(flow.attempts()))
                                .of(first(flows)));
    }

    private static @Nullable DomContent loans(List<LoanStatus> loans) {
        return loans.isEmpty()
                ? null
                : Parts.card(
                        "Loans",
                        Parts.muted(cut(loans) + "Each joins a job to a pool that runs tasks of it"),
                        new Table<LoanStatus>(status -> "loan-" + status.loan().id())
                                .column(
                                        "Job",
                                        status -> Parts.to(Address.job(status.localJob()), "Job " + status.localJob()))
                                .column("User", status -> status.loan().user())
                                .minor()
                                .wide(
                                        "Pool",
                                        status -> status.borrowed()
                                                ? each(
                                                        Parts.muted("runs at "),
                                                        pool(status.loan().lender()))
                                                : each(
                                                        Parts.muted("guest from "),
                                                        pool(status.loan().home())))
                                .column(
                                        "State",
                                        status -> Parts.state(
                                                status.state().name().toLowerCase(Locale.ROOT)))
                                .number("Running", status -> Words.count(status.running()))
                                .number(
                                        "Ended",
                                        status -> Words.count(status.tally().attempts()))
                                .minor()
                                .of(first(loans)));
    }

    private static DomContent tables(String pool, DiscoveryState state) {
        List<TableEntry> entries = first(state.tables());
        DiscoveryCounters counted = state.counters();
        return Parts.card(
                "Tables of " + pool,
                Parts.muted(cut(state.tables()) + Words.some(counted.requests(), "request") + ", "
                        + Words.count(counted.served()) + " served, " + Words.some(counted.load(), "message")),
                entries.isEmpty()
                        ? Parts.empty(
                                "The tables are empty",
                                "Neither this pool nor one that it has heard of lends machines.")
                        : new Table<TableEntry>(entry -> "entry-" + entries.indexOf(entry))
                                .column("Table", TableEntry::table)
                                .column(
                                        "Pool",
                                        entry -> entry.pool() == null ? Parts.muted("several") : pool(entry.pool()))
                                .column("Via", TableEntry::via)
                                .minor()
                                .number("Hops", TableEntry::hops)
                                .minor()
                                .column(
                                        "Idle machines",
                                        entry -> Parts.meter(
                                                entry.idle(),
                                                entry.machines(),
                                                entry.idle() + " / " + entry.machines()))
                                .number("CPUs", entry -> Units.formatNumber(entry.cpus(), 2))
                                .number("Memory", entry -> Units.formatBytes(entry.memoryBytes()))
                                .minor()
                                .wide("Offers", entry -> Parts.clipped(offers(entry)))
                                .minor()
                                .number("Age", entry -> Units.formatMillis(entry.ageMillis() / 1000 * 1000))
                                .minor()
                                .of(entries));
    }

    private static String offers(TableEntry entry) {
        return Stream.concat(
                        entry.resources().entrySet().stream().map(each -> each.getKey() + " " + each.getValue()),
                        Stream.of(Facts.attributes(entry.facts())))
                .filter(text -> !text.isEmpty())
                .collect(Collectors.joining(", "));
    }

    private static DomContent links(String own, List<FederationStatus.Neighbour> links, boolean admin) {
        return Parts.card(
                "Links of " + own,
                null,
                links.isEmpty()
                        ? Parts.empty(
                                "No links", "A pool joins a parent with the line that the parent's invitation shows.")
                        : new Table<FederationStatus.Neighbour>(link -> "link-" + link.relation() + "-" + link.pool())
                                .column("Pool", link -> pool(link.pool()))
                                .column("Is", FederationStatus.Neighbour::relation)
                                .column("State", link -> Parts.state(link.state()))
                                .wide(
                                        "Notes",
                                        link -> link.upSinceMillis() == null
                                                ? Parts.clipped(requireNonNullElse(link.trouble(), ""))
                                                : span(text("linked "), Parts.ago(link.upSinceMillis()))
                                                        .withClass("muted"))
                                .minor()
                                .number("Sent", link -> link.up() ? Units.formatBytes(link.sentBytes()) : null)
                                .minor()
                                .number("Received", link -> link.up() ? Units.formatBytes(link.receivedBytes()) : null)
                                .minor()
                                .actions(LinkForms::unlinking)
                                .onlyIf(admin)
                                .of(links));
    }

    private static DomContent terms(String own, Lending lending, boolean admin) {
        List<TermsLine> lines = TermsLine.of(lending);
        return Parts.card(
                "Terms of " + own,
                iff(admin, LinkForms.termsOpeners()),
                lines.isEmpty()
                        ? Parts.empty(
                                "No work may come in or go out",
                                "Work crosses when its home borrows and the other pool lends.")
                        : new Table<TermsLine>(line -> "terms-" + LinkForms.key(line))
                                .column("Terms", TermsLine::direction)
                                .column("Pool", TermsLine::poolInWords)
                                .wide("Users", line -> Parts.clipped(line.users()))
                                .column("Work", line -> Words.shorten(line.work(), 40))
                                .minor()
                                .number("Weight", TermsLine::weight)
                                .minor()
                                .number("Limit", TermsLine::limit)
                                .minor()
                                .actions(LinkForms::removal)
                                .onlyIf(admin)
                                .of(lines));
    }
}
