package dev.dunlin.server.console;

import static j2html.TagCreator.button;
import static j2html.TagCreator.code;
import static j2html.TagCreator.div;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;

import dev.dunlin.api.Credential;
import dev.dunlin.api.Token;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.access.UserControl;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.Gate;
import dev.dunlin.server.http.Requests;
import dev.dunlin.server.http.Searches;
import dev.dunlin.server.http.WebServer;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The caller's password and credentials; for an administrator, everyone's credentials. */
final class AccountPage implements WebServer.Routes {
    private static final String TOKENS = Address.HOME + "/tokens";

    private final UserControl users;

    AccountPage(Services services) {
        users = services.users();
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(Address.ACCOUNT, Page.handler(this::page), Access.USER);
        routes.post(TOKENS, this::create, Access.USER_AUDITED);
        routes.post(TOKENS + "/{id}/revoke", this::revoke, Access.USER_AUDITED);
    }

    private void create(Context context) throws IOException {
        Caller caller = Gate.caller(context);
        Form form = Form.read(context);
        Token token = users.createToken(caller, form.given("user").orElse(caller.user()), form.text("label"));
        Answers.reveal(
                context,
                Address.ACCOUNT,
                "Give it to a program as DUNLIN_TOKEN. It is shown only now.",
                token.secret());
    }

    private void revoke(Context context) {
        Gate.outliveToken(context);
        Answers.done(
                context,
                "Revoked "
                        + users.revoke(Gate.caller(context), context.pathParam("id"))
                                .id() + ".",
                Address.ACCOUNT);
    }

    private Page page(Context context) {
        Caller caller = Gate.caller(context);
        Address here = Address.of(context);
        int offset = Searches.offset(context);
        Credential.Kind kind =
                Requests.choice(context, "kind", Credential.Kind.values()).orElse(null);
        List<Credential> all = users.credentials(caller).reversed();
        List<Credential> matches =
                all.stream().filter(each -> kind == null || each.kind() == kind).toList();
        List<Credential> shown =
                matches.stream().skip(offset).limit(Table.PAGE_ROWS).toList();
        Map<Credential.Kind, Long> counts =
                all.stream().collect(Collectors.groupingBy(Credential::kind, TreeMap::new, Collectors.counting()));
        return Page.still(
                "Tokens",
                Address.ACCOUNT,
                Parts.heading(
                        null,
                        h1("Tokens"),
                        UsersPage.password(button("Set my password"), caller.user(), !caller.admin()),
                        Controls.dialog(
                                "new-token",
                                Controls.primary("Create a token"),
                                "Create a token",
                                TOKENS,
                                Controls.primary("Create"),
                                Controls.field(
                                        "What it is for",
                                        Controls.line("label").isAutofocus(),
                                        "A program with it can do all that its user can."),
                                iff(caller.admin(), Controls.field("User", Controls.line("user", caller.user()))))),
                div(Parts.chips(
                                "Kind",
                                Stream.concat(
                                        Stream.of(Parts.chip(
                                                here.narrowed("kind", null), "All", all.size(), kind == null)),
                                        counts.entrySet().stream()
                                                .map(each -> Parts.chip(
                                                        here.narrowed("kind", each.getKey()),
                                                        Parts.capital(each.getKey()) + "s",
                                                        each.getValue(),
                                                        each.getKey() == kind)))))
                        .withClass("toolbar"),
                section(
                                new Table<Credential>(each -> "token-" + each.id())
                                        .column("Id", each -> code(each.id()))
                                        .minor()
                                        .column("Kind", Credential::kind)
                                        .column("User", Credential::user)
                                        .onlyIf(caller.admin())
                                        .wide(
                                                "Label",
                                                each -> Parts.clipped(each.label()
                                                        + (each.equals(caller.credential()) ? " (this browser)" : "")))
                                        .number("Created", each -> Parts.ago(each.createdAtMillis()))
                                        .minor()
                                        .number(
                                                "Expires",
                                                each -> each.expiresAtMillis() == null
                                                        ? Parts.muted("never")
                                                        : Parts.ago(each.expiresAtMillis()))
                                        .minor()
                                        .actions(each -> Controls.dialog(
                                                "revoke-" + each.id(),
                                                Controls.quiet("Revoke"),
                                                "Revoke this " + each.kind() + "?",
                                                TOKENS + "/" + each.id() + "/revoke",
                                                Controls.danger("Revoke"),
                                                p("Whatever uses " + each.id() + " is cut off at once.")))
                                        .of(shown),
                                Table.pager(here, offset, shown.size(), offset + shown.size() < matches.size(), (long)
                                        matches.size()))
                        .withClass("card"));
    }
}
