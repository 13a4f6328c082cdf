package dev.dunlin.client.http;

import dev.dunlin.api.Distance;
import dev.dunlin.api.FederationStatus;
import dev.dunlin.api.Invitation;
import dev.dunlin.api.Lending;
import dev.dunlin.protocol.FederationRequests;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A pool's name, its links to other pools, and its terms with them. All but the status is for administrators. */
public final class LinksApi {
    private static final String PATH = "/api/federation";

    private final Calls calls;

    LinksApi(Calls calls) {
        this.calls = calls;
    }

    public FederationStatus status() {
        return calls.get(PATH, FederationStatus.class);
    }

    public FederationStatus name(String name) {
        return change("PUT", "/name", new FederationRequests.Name(name));
    }

    /** Lets the pool of that name become a child of this one. */
    public Invitation invite(String pool, Duration expires) {
        return calls.send(
                "POST",
                PATH + "/invitations",
                new FederationRequests.Invite(pool, expires.toMillis()),
                Invitation.class);
    }

    /** Joins the pool at these addresses, or moves there. It returns once the link is up, and otherwise changes nothing. */
    public FederationStatus link(String addresses, String invitation) {
        return change("PUT", "/parent", new FederationRequests.Parent(addresses, invitation));
    }

    /** Sets the pool to join while the parent cannot be had. */
    public FederationStatus linkFallback(String addresses, String invitation) {
        return change("PUT", "/fallback", new FederationRequests.Parent(addresses, invitation));
    }

    /** Leaves a parent or a fallback, or revokes the credential of a child. */
    public FederationStatus unlink(String pool) {
        return change("DELETE", "/links/" + Calls.segment(pool), null);
    }

    /**
     * Says which work of a pool may come in.
     *
     * @param pool or {@link Lending#ANY}
     * @param terms null to remove them
     */
    public FederationStatus lend(String pool, Lending.@Nullable Terms terms) {
        return change(terms == null ? "DELETE" : "PUT", "/lend/" + Calls.segment(pool), terms);
    }

    /** Says which work may go to a pool, as {@link #lend} does for the other direction. */
    public FederationStatus borrow(String pool, Lending.@Nullable Terms terms) {
        return change(terms == null ? "DELETE" : "PUT", "/borrow/" + Calls.segment(pool), terms);
    }

    public Distance distance(String pool) {
        return calls.get(PATH + "/distances/" + Calls.segment(pool), Distance.class);
    }

    private FederationStatus change(String method, String path, @Nullable Object body) {
        return calls.send(method, PATH + path, body, FederationStatus.class);
    }
}
