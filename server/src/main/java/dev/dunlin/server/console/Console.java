package dev.dunlin.server.console;

import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.Replies;
import dev.dunlin.server.http.Sessions;
import dev.dunlin.server.http.WebServer;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.stream.Stream;

/** Adds the console's routes, and what holds for all of them. */
public final class Console implements WebServer.Routes {
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

    private final Services services;

    public Console(Services services) {
        this.services = services;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.before(Console::prepare);
        routes.get("/", context -> context.redirect(Address.HOME), Access.ANYONE);
        routes.get(Address.HOME + "/assets/{name}", Assets::serve, Access.ANYONE);
        Stream.of(
                        new SignInPage(services),
                        new OverviewPage(services),
                        new JobsPage(services),
                        new JobPage(services),
                        new JobActions(services),
                        new TaskPage(services),
                        new OutputView(services),
                        new SubmitPage(services),
                        new PredictionView(services),
                        new AgentsPage(services),
                        new AgentPage(services),
                        new ProvidersView(services),
                        new SchedulingPage(services),
                        new UsagePage(services),
                        new UsersPage(services),
                        new AccountPage(services),
                        new AuditPage(services))
                .forEach(pages -> pages.addTo(routes));
    }

    private static void prepare(Context context) {
        if (Sessions.inConsole(context)) {
            context.header("Content-Security-Policy", POLICY)
                    .header("X-Content-Type-Options", "nosniff")
                    .header("Referrer-Policy", "same-origin")
                    .header("Cross-Origin-Resource-Policy", "same-origin")
                    .header("Cache-Control", "no-store");
            Replies.presentProblems(context, problem -> Answers.problem(context, problem));
        }
    }
}
