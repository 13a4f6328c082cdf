package dev.dunlin.server.http;

import static dev.dunlin.api.DunlinException.notAllowed;
import static java.util.Objects.requireNonNull;

import dev.dunlin.server.access.Audit;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.access.Callers;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.websocket.WsContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import org.eclipse.jetty.io.EndPoint;
import org.jspecify.annotations.Nullable;

/** Stands before every route and link: finds the caller, applies quotas and the route's {@link Access}, and keeps the audit log. */
public final class Gate {
    private static final String BEARER = "Bearer ";
    private static final String CALLER = "dunlin.caller";
    private static final String STRANGER = "dunlin.stranger";
    private static final String VISIT = "dunlin.visit";
    private static final String ACT = "dunlin.act";

    private final Callers callers;
    private final Quotas quotas;
    private final Audit audit;
    private final LongFunction<String> jobOwners;
    private final List<Route> routes = new ArrayList<>();

    public Gate(Callers callers, Quotas quotas, Audit audit, LongFunction<String> jobOwners) {
        this.quotas = quotas;
        this.callers = callers;
        this.audit = audit;
        this.jobOwners = jobOwners;
    }

    /** Comes before any route is added. */
    void install(JavalinConfig config) {
        config.events.handlerAdded(added -> {
            if (added.getHttpMethod().isHttpMethod()) {
                routes.add(new Route(added.getHttpMethod().name(), added.getPath(), Access.among(added.getRoles())));
            }
        });
        config.events.wsHandlerAdded(
                added -> routes.add(new Route("WS", added.getPath(), Access.among(added.getRoles()))));
        config.routes.beforeMatched(this::enter);
        config.routes.after(this::leave);
        config.routes.wsBeforeUpgrade(this::admit);
    }

    public List<Route> routes() {
        return List.copyOf(routes);
    }

    public static Caller caller(Context context) {
        return requireNonNull(callerIfKnown(context));
    }

    public static @Nullable Caller callerIfKnown(Context context) {
        return context.attribute(CALLER);
    }

    /** Whether the request was refused for want of a valid token, and not for what it asks. */
    static boolean stranger(Context context) {
        return context.attribute(STRANGER) != null;
    }

    public static Caller caller(WsContext link) {
        return requireNonNull(link.attribute(CALLER));
    }

    /** Ties the link to its credential, until the result is closed. */
    public Callers.Visit visit(WsContext link) {
        return callers.visit(caller(link), token(link.header("Authorization")), link.session::disconnect);
    }

    /** For a request that may revoke its own token, and must still be answered. */
    public static void outliveToken(Context context) {
        Optional.ofNullable(context.<Callers.Visit>attribute(VISIT)).ifPresent(Callers.Visit::close);
    }

    private static String token(@Nullable String authorization) {
        return authorization != null && authorization.startsWith(BEARER)
                ? authorization.substring(BEARER.length())
                : "";
    }

    private static String token(Context context) {
        String authorization = context.header("Authorization");
        return authorization == null ? Sessions.token(context) : token(authorization);
    }

    private Access admit(Context context) {
        Access access = Access.among(context.routeRoles());
        if (access == null) {
            throw notAllowed("The route does not say who may use it, so no one may.");
        }
        String token = access == Access.ANYONE ? "" : token(context);
        if (token.isEmpty()) {
            quotas.countStranger(context);
        }
        if (access != Access.ANYONE) {
            Runnable beforeAsking = () -> quotas.countStranger(context);
            Optional<Caller> caller = token.isEmpty()
                    ? Optional.empty()
                    : access == Access.MONITOR
                            ? callers.findEvenInStandby(token, beforeAsking)
                            : callers.find(token, beforeAsking);
            if (caller.isEmpty()) {
                context.attribute(STRANGER, true);
                throw notAllowed("Send a valid token, as 'Authorization: Bearer TOKEN'.");
            }
            context.attribute(CALLER, caller.get());
            quotas.count(context, caller.get());
            if (access == Access.SERVER_OWNER && !access.admits(caller.get())) {
                throw notAllowed(
                        "That runs commands on the server's machine, so it needs the token in the server's home.");
            }
            if (!access.admits(caller.get())) {
                throw notAllowed(
                        caller.get().person() && (access == Access.ADMIN || access == Access.ADMIN_LIST)
                                ? "Only administrators may do that."
                                : "A credential of the kind '"
                                        + caller.get().credential().kind() + "' cannot do that.");
            }
        }
        return access;
    }

    private void enter(Context context) {
        Access access = admit(context);
        if (access == Access.ANYONE || access == Access.MONITOR) {
            return;
        }
        Caller caller = caller(context);
        Caller.Task task = caller.task();
        if (task != null) {
            if (task.job() != Requests.jobId(context)) {
                throw notAllowed("The token is only for job " + task.job() + ".");
            }
        } else if ((access == Access.JOB_OWNER || access == Access.JOB_OWNER_OR_TASK) && !caller.admin()) {
            caller.checkOwns(Requests.jobId(context), jobOwners.apply(Requests.jobId(context)));
        }
        EndPoint connection = Replies.connection(context);
        context.attribute(VISIT, callers.visit(caller, token(context), connection::close));
        if (audited(access, caller, context)) {
            String query = context.queryString() == null ? "" : "?" + context.queryString();
            context.attribute(ACT, audit.begin(caller, context.ip(), context.method() + " " + context.path() + query));
        }
    }

    private boolean audited(Access access, Caller caller, Context context) {
        return switch (access) {
            case ADMIN, SERVER_OWNER, USER_AUDITED, INVITED, INVITED_POOL -> true;
            case JOB_OWNER, JOB_OWNER_OR_TASK ->
                caller.admin()
                        && !context.method().equals(HandlerType.GET)
                        && !caller.user().equals(jobOwners.apply(Requests.jobId(context)));
            case ANYONE, USER, MONITOR, ADMIN_LIST, USER_OR_AGENT, AGENT, POOL -> false;
        };
    }

    private void leave(Context context) {
        outliveToken(context);
        Long act = context.attribute(ACT);
        if (act != null) {
            audit.end(act, context.attribute(Requests.BODY), context.statusCode());
        }
    }
}
