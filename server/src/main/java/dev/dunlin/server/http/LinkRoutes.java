package dev.dunlin.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.FederationStatus;
import dev.dunlin.api.Invitation;
import dev.dunlin.api.Lending;
import dev.dunlin.protocol.FederationRequests;
import dev.dunlin.server.access.Invitations;
import dev.dunlin.server.federation.LinkControl;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A pool's name, its links to other pools, and its terms with them. */
public final class LinkRoutes implements WebServer.Routes {
    private static final String PATH = "/api/federation";

    private final LinkControl control;

    public LinkRoutes(LinkControl control) {
        this.control = control;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(PATH, Replies.with(_ -> control.status()), Access.USER);
        routes.get(
                PATH + "/distances/{pool}",
                Replies.with(context -> control.distance(pool(context))),
                Access.ADMIN_LIST);
        routes.put(PATH + "/name", Replies.with(this::name), Access.ADMIN);
        routes.post(PATH + "/invitations", Replies.with(this::invite), Access.ADMIN);
        routes.post(FederationRequests.Join.PATH, Replies.with(this::join), Access.INVITED_POOL);
        routes.put(PATH + "/parent", Replies.with(context -> link(context, control::link)), Access.ADMIN);
        routes.put(PATH + "/fallback", Replies.with(context -> link(context, control::linkFallback)), Access.ADMIN);
        routes.delete(PATH + "/links/{pool}", Replies.with(context -> control.unlink(pool(context))), Access.ADMIN);
        addTerms(routes, PATH + "/lend/{pool}", control::lend);
        addTerms(routes, PATH + "/borrow/{pool}", control::borrow);
    }

    private static void addTerms(
            JavalinDefaultRoutingApi routes,
            String path,
            BiFunction<String, Lending.@Nullable Terms, FederationStatus> change) {
        routes.put(
                path,
                Replies.with(context ->
                        change.apply(pool(context), Requests.read(context, "set of terms", Lending.Terms.class))),
                Access.ADMIN);
        routes.delete(path, Replies.with(context -> change.apply(pool(context), null)), Access.ADMIN);
    }

    private FederationStatus name(Context context) throws IOException {
        return control.name(Requests.required(
                "name",
                Requests.read(context, "name", FederationRequests.Name.class).name()));
    }

    private Invitation invite(Context context) throws IOException {
        var request = Requests.read(context, "request", FederationRequests.Invite.class);
        return control.invite(
                Gate.caller(context),
                Requests.required("pool", request.pool()),
                requireNonNullElse(request.expiresMillis(), Invitations.DEFAULT_LIFE.toMillis()));
    }

    private FederationRequests.Joined join(Context context) throws IOException {
        var request = Requests.read(context, "request", FederationRequests.Join.class);
        return control.join(
                Gate.caller(context),
                request.name(),
                Requests.required("secret", request.secret()),
                requireNonNullElse(request.below(), List.of()));
    }

    private static FederationStatus link(Context context, BiFunction<String, String, FederationStatus> link)
            throws IOException {
        var request = Requests.read(context, "parent", FederationRequests.Parent.class);
        return link.apply(
                Requests.required("addresses", request.addresses()),
                Requests.required("token", request.token()).strip());
    }

    private static String pool(Context context) {
        return context.pathParam("pool");
    }
}
