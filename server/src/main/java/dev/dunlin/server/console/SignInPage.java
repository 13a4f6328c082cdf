package dev.dunlin.server.console;

import static j2html.TagCreator.code;
import static j2html.TagCreator.each;
import static j2html.TagCreator.footer;
import static j2html.TagCreator.form;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.p;
import static j2html.TagCreator.text;

import dev.dunlin.api.Limits;
import dev.dunlin.api.Token;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.access.UserControl;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.Gate;
import dev.dunlin.server.http.Places;
import dev.dunlin.server.http.Sessions;
import dev.dunlin.server.http.WebServer;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import j2html.tags.DomContent;
import java.io.IOException;
import java.time.Duration;
import java.util.regex.Pattern;

/** Signing in, with a password or with the ticket of a link, and out. */
final class SignInPage implements WebServer.Routes {
    private static final Duration LIFE = Duration.ofDays(Limits.SESSION_DAYS);

    /** A link must not lead someone who signs in to another site. */
    private static final Pattern OWN_ADDRESS = Pattern.compile(Address.HOME + "([/?][\\w/?=&%.*@-]*)?");

    private final UserControl users;
    private final Places open = new Places("sign-ins at once", Limits.OPEN_LOGINS, Limits.OPEN_LOGINS_BY_SOURCE);

    SignInPage(Services services) {
        users = services.users();
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(Address.SIGN_IN, this::show, Access.ANYONE);
        routes.post(Address.SIGN_IN, this::signIn, Access.ANYONE);
        routes.post(Address.SIGN_OUT, this::signOut, Access.USER_AUDITED);
    }

    /** Opening a link spends nothing, since chat programs open links to preview them. */
    private void show(Context context) {
        String ticket = context.queryParam("ticket");
        if (ticket == null) {
            Answers.send(context, form(Address.HOME));
            return;
        }
        String user = users.ticket(ticket).user();
        Answers.send(
                context,
                Frame.bare(
                        "Sign in",
                        Controls.sheet(
                                Address.SIGN_IN,
                                Controls.primary("Continue as " + user).isAutofocus(),
                                h1("Sign in"),
                                p("This link signs this browser in for " + Limits.SESSION_DAYS
                                                + " days. It works once.")
                                        .withClass("muted"),
                                Controls.hidden("ticket", ticket))));
    }

    static DomContent form(String next) {
        return Frame.bare(
                "Sign in",
                each(
                        Controls.sheet(
                                Address.SIGN_IN,
                                Controls.primary("Sign in"),
                                h1("Sign in"),
                                Controls.field(
                                        "User",
                                        Controls.line("user")
                                                .attr("autocomplete", "username")
                                                .isRequired()
                                                .isAutofocus()),
                                Controls.field(
                                        "Password",
                                        Controls.password("password", "current-password")
                                                .isRequired()),
                                Controls.hidden("next", next)),
                        footer(
                                text("No password? "),
                                code("dunlin console"),
                                text(" prints a link that signs you in."))));
    }

    private void signIn(Context context) throws IOException {
        Sessions.checkOrigin(context);
        try (Places.Place _ = open.takeAsStranger(context)) {
            Form form = Form.read(context, Limits.LOGIN_BYTES);
            Token login = form.given("ticket").isPresent()
                    ? users.redeem(form.text("ticket"), context.ip(), LIFE)
                    : users.login(form.text("user"), form.exact("password"), context.ip(), LIFE);
            Sessions.begin(context, login.secret());
            Answers.redirect(
                    context,
                    form.given("next").filter(OWN_ADDRESS.asMatchPredicate()).orElse(Address.HOME));
        }
    }

    private void signOut(Context context) {
        Gate.outliveToken(context);
        Caller caller = Gate.caller(context);
        users.revoke(caller, caller.credential().id());
        Sessions.end(context);
        Answers.redirect(context, Address.SIGN_IN);
    }
}
