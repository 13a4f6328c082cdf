package dev.dunlin.server.console;

import static j2html.TagCreator.button;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.iff;

import dev.dunlin.api.Balance;
import dev.dunlin.api.Credits;
import dev.dunlin.api.LedgerEntry;
import dev.dunlin.api.Prices;
import dev.dunlin.api.task.TypeCall;
import dev.dunlin.protocol.text.Costs;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.federation.contracts.Contracts;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.Gate;
import dev.dunlin.server.http.Searches;
import dev.dunlin.server.http.WebServer;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import j2html.tags.DomContent;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The ledger with other pools, and this pool's prices. */
final class UsagePage implements WebServer.Routes {
    private static final String SET_PRICES = Address.USAGE + "/set-prices";

    private final Contracts contracts;

    UsagePage(Services services) {
        contracts = services.contracts();
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(Address.USAGE, Page.handler(this::page), Access.USER);
        routes.post(SET_PRICES, this::setPrices, Access.ADMIN);
    }

    private void setPrices(Context context) throws IOException {
        Form form = Form.read(context);
        Map<String, Credits> resources = new TreeMap<>();
        TypeCall.parse(form.lines("resources"))
                .forEach((name, amount) -> resources.put(name.strip(), Credits.parse(amount)));
        contracts.setPrices(new Prices(price(form, "cpu"), price(form, "memory"), resources, price(form, "attempt")));
        Answers.done(context, "Saved the prices.", Address.USAGE);
    }

    private static Credits price(Form form, String name) {
        return form.given(name).map(Credits::parse).orElse(Credits.ZERO);
    }

    private Page page(Context context) {
        Caller caller = Gate.caller(context);
        int offset = Searches.offset(context);
        List<LedgerEntry> found = contracts.entries(caller, null, offset, Table.PAGE_ROWS + 1);
        List<LedgerEntry> shown = found.stream().limit(Table.PAGE_ROWS).toList();
        return Page.live(
                "Usage",
                Address.USAGE,
                Parts.heading(null, h1("Usage"), iff(!caller.admin(), Parts.muted("What you have borrowed."))),
                balances(contracts.balances(caller)),
                iff(
                        !shown.isEmpty(),
                        Parts.card(
                                "Jobs",
                                null,
                                entries(shown),
                                Table.pager(
                                        Address.of(context), offset, shown.size(), found.size() > shown.size(), null))),
                prices(contracts.prices(), caller.admin()));
    }

    private static DomContent balances(List<Balance> balances) {
        return Parts.card(
                "With other pools",
                null,
                balances.isEmpty()
                        ? Parts.empty("Nothing yet", "Work that pools run for each other is entered here.")
                        : new Table<Balance>(balance -> balance.side() + "-" + balance.pool())
                                .column("Side", Balance::side)
                                .wide("Pool", Balance::pool)
                                .number("Jobs", balance -> Words.count(balance.jobs()))
                                .minor()
                                .number("Attempts", balance -> Words.count(balance.attempts()))
                                .minor()
                                .number("Time", balance -> Words.micros(balance.micros()))
                                .minor()
                                .number("Credits", Balance::charge)
                                .number("Waived", Balance::waived)
                                .minor()
                                .column("Trust", balance -> Costs.trust(balance.trust()))
                                .of(balances));
    }

    private static DomContent entries(List<LedgerEntry> entries) {
        return new Table<LedgerEntry>(entry -> entry.side() + "-" + entry.pool() + "-" + entry.part())
                .column("Side", LedgerEntry::side)
                .column("Pool", LedgerEntry::pool)
                .number("Job", LedgerEntry::job)
                .wide("User", LedgerEntry::user)
                .number("Attempts", entry -> Words.count(entry.attempts()))
                .minor()
                .number("Time", entry -> Words.micros(entry.micros()))
                .minor()
                .number("Credits", LedgerEntry::charge)
                .column("Changed", entry -> Parts.ago(entry.atMillis()))
                .minor()
                .of(entries);
    }

    private static DomContent prices(Prices prices, boolean admin) {
        return Parts.card(
                "What this pool charges",
                iff(
                        admin,
                        Controls.dialog(
                                "prices",
                                button("Change the prices"),
                                "Prices, in credits",
                                SET_PRICES,
                                Controls.primary("Save"),
                                Controls.row(
                                        Controls.field("A CPU for an hour", Controls.line("cpu", prices.cpuHour())),
                                        Controls.field("1G for an hour", Controls.line("memory", prices.memoryHour())),
                                        Controls.field("An attempt", Controls.line("attempt", prices.attempt()))),
                                Controls.field(
                                        "Resources, for an hour",
                                        Controls.lines("resources", 2)
                                                .withPlaceholder("gpu=30")
                                                .withText(prices.resourceHour().entrySet().stream()
                                                        .map(each -> each.getKey() + "=" + each.getValue())
                                                        .collect(Collectors.joining("\n"))),
                                        "Contracts that have begun keep their prices."))),
                Parts.facts(each(Costs.rows(prices), (what, price) -> Parts.fact(Parts.capital(what), price))));
    }
}
