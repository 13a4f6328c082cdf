package dev.dunlin.server.console;

import static j2html.TagCreator.code;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.section;
import static j2html.TagCreator.span;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.AuditEntry;
import dev.dunlin.api.Limits;
import dev.dunlin.server.access.Audit;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.Requests;
import dev.dunlin.server.http.WebServer;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.List;

/** The log of administrative acts. */
final class AuditPage implements WebServer.Routes {
    private final Audit audit;

    AuditPage(Services services) {
        audit = services.audit();
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(Address.AUDIT, Page.handler(this::page), Access.ADMIN_LIST);
    }

    private Page page(Context context) {
        Address here = Address.of(context);
        List<AuditEntry> found = audit.entries(Requests.before(context), Table.PAGE_ROWS + 1);
        List<AuditEntry> shown = found.stream().limit(Table.PAGE_ROWS).toList();
        return Page.still(
                "Audit log",
                Address.AUDIT,
                Parts.heading(null, h1("Audit log")),
                section(
                                new Table<AuditEntry>(entry -> "act-" + entry.id())
                                        .column("Time", entry -> Parts.clock(entry.atMillis()))
                                        .column("User", AuditEntry::user)
                                        .column("From", entry -> Parts.muted(entry.source()))
                                        .least()
                                        .wide(
                                                "Act",
                                                entry -> span(
                                                                code(entry.action()),
                                                                Parts.muted(
                                                                        " " + requireNonNullElse(entry.detail(), "")))
                                                        .withClass("wrap"))
                                        .number(
                                                "Status",
                                                entry -> entry.status() == null
                                                        ? null
                                                        : span(entry.status().toString())
                                                                .withClass(entry.status() >= 400 ? "bad" : "muted"))
                                        .minor()
                                        .of(shown),
                                nav(
                                                Parts.muted("Entries are kept for " + Limits.AUDIT_DAYS + " days."),
                                                iff(
                                                        here.query().containsKey("before"),
                                                        Table.turn(here.with("before", null), "Latest")),
                                                found.size() > shown.size()
                                                        ? Table.turn(
                                                                here.with(
                                                                        "before",
                                                                        shown.getLast()
                                                                                .id()),
                                                                "Earlier")
                                                        : null)
                                        .withClass("pager"))
                        .withClass("card"));
    }
}
