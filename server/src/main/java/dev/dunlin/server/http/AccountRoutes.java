package dev.dunlin.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Credential;
import dev.dunlin.api.Invitation;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Role;
import dev.dunlin.api.Token;
import dev.dunlin.api.User;
import dev.dunlin.protocol.AccountRequests;
import dev.dunlin.server.access.Audit;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.access.Invitations;
import dev.dunlin.server.access.UserControl;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;

/** Users, tokens, invitations and the audit log. */
public final class AccountRoutes implements WebServer.Routes {
    private interface Act {
        Object by(Caller caller);
    }

    private final UserControl users;
    private final Invitations invitations;
    private final Audit audit;
    private final Places logins = new Places("logins at once", Limits.OPEN_LOGINS, Limits.OPEN_LOGINS_BY_SOURCE);

    public AccountRoutes(UserControl users, Invitations invitations, Audit audit) {
        this.users = users;
        this.invitations = invitations;
        this.audit = audit;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.post("/api/login", Replies.with(this::login), Access.ANYONE);
        routes.post(
                "/api/logout",
                Replies.with(context -> revoking(
                        context,
                        caller -> users.revoke(caller, caller.credential().id()))),
                Access.USER_AUDITED);
        routes.post(
                "/api/tickets", Replies.with(context -> users.issueTicket(Gate.caller(context))), Access.USER_AUDITED);
        routes.get("/api/me", Replies.with(context -> users.self(Gate.caller(context))), Access.USER);
        routes.get("/api/users", Replies.with(_ -> users.users()), Access.ADMIN_LIST);
        routes.post("/api/users", Replies.with(this::addUser), Access.ADMIN);
        routes.put("/api/users/{user}/role", Replies.with(this::setRole), Access.ADMIN);
        routes.put("/api/users/{user}/password", Replies.with(this::setPassword), Access.USER_AUDITED);
        routes.delete(
                "/api/users/{user}",
                Replies.with(context -> revoking(context, _ -> users.remove(context.pathParam("user")))),
                Access.ADMIN);
        routes.get("/api/tokens", Replies.with(context -> users.credentials(Gate.caller(context))), Access.USER);
        routes.post("/api/tokens", Replies.with(this::createToken), Access.USER_AUDITED);
        routes.delete(
                "/api/tokens/{id}",
                Replies.with(context -> revoking(context, caller -> users.revoke(caller, context.pathParam("id")))),
                Access.USER_AUDITED);
        routes.post("/api/invitations", Replies.with(this::invite), Access.USER_AUDITED);
        routes.post("/api/join", Replies.with(this::join), Access.INVITED);
        routes.delete(
                "/api/agents/{name}/credential",
                Replies.with(context -> users.revokeAgent(Gate.caller(context), context.pathParam("name"))),
                Access.USER_AUDITED);
        routes.get(
                "/api/audit",
                Replies.with(context -> audit.entries(Requests.before(context), Requests.limit(context))),
                Access.ADMIN_LIST);
    }

    private static Object revoking(Context context, Act act) {
        Gate.outliveToken(context);
        return act.by(Gate.caller(context));
    }

    private Token login(Context context) throws IOException {
        try (Places.Place _ = logins.takeAsStranger(context)) {
            var login = Requests.read(context, "login", AccountRequests.Login.class, Limits.LOGIN_BYTES);
            return users.login(
                    Requests.required("user", login.user()),
                    Requests.required("password", login.password()),
                    context.ip(),
                    null);
        }
    }

    private User addUser(Context context) throws IOException {
        var user = Requests.read(context, "user", AccountRequests.NewUser.class);
        return users.add(
                Requests.required("name", user.name()), requireNonNullElse(user.role(), Role.USER), user.password());
    }

    private Object setRole(Context context) throws IOException {
        Role role = Requests.required(
                "role",
                Requests.read(context, "role", AccountRequests.NewRole.class).role());
        return revoking(context, _ -> users.setRole(context.pathParam("user"), role));
    }

    private User setPassword(Context context) throws IOException {
        var change = Requests.read(context, "password", AccountRequests.NewPassword.class, Limits.LOGIN_BYTES);
        return users.setPassword(
                Gate.caller(context),
                context.pathParam("user"),
                Requests.required("password", change.password()),
                change.current(),
                context.ip());
    }

    private Token createToken(Context context) throws IOException {
        var token = Requests.read(context, "token", AccountRequests.NewToken.class);
        Caller caller = Gate.caller(context);
        return users.createToken(
                caller, requireNonNullElse(token.user(), caller.user()), requireNonNullElse(token.label(), ""));
    }

    private Invitation invite(Context context) throws IOException {
        var invite = Requests.read(context, "invitation", AccountRequests.Invite.class);
        return invitations.invite(
                Gate.caller(context), invite.group(),
                requireNonNullElse(invite.expiresMillis(), Invitations.DEFAULT_LIFE.toMillis()),
                        requireNonNullElse(invite.uses(), 1));
    }

    private Credential join(Context context) throws IOException {
        var join = Requests.read(context, "request to join", AccountRequests.Join.class);
        return invitations.join(
                Gate.caller(context),
                Requests.required("name", join.name()),
                Requests.required("secret", join.secret()));
    }
}
