package dev.dunlin.server.http;

import dev.dunlin.api.Credential;
import dev.dunlin.server.access.Caller;
import io.javalin.security.RouteRole;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Who may use a route. Each route names one of these when it is added; one that does not is refused to everyone. */
public enum Access implements RouteRole {
    /** Needs no token. */
    ANYONE,
    /** Any user. What it shows or changes must be narrowed to the caller by the route itself. */
    USER,
    /** As {@link #USER}, for a short answer that a server gives even while it stands by. */
    MONITOR,
    /** As {@link #USER}, for acts on credentials and agents, which go to the audit log. */
    USER_AUDITED,
    /** The owner of the job that the path names, and administrators, whose changes to another's job are audited. */
    JOB_OWNER,
    /** As {@link #JOB_OWNER}, and also the running tasks of that job if it is open. */
    JOB_OWNER_OR_TASK,
    /** Administrators. Each request goes to the audit log. */
    ADMIN,
    /** The token in a server's home, for what runs commands on a server's own machine. Audited. */
    SERVER_OWNER,
    /** Administrators, for a list that changes nothing. */
    ADMIN_LIST,
    /** Any user or agent. The route itself decides which files each of them has. */
    USER_OR_AGENT,
    /** An agent's credential, or the token in a server's home. */
    AGENT,
    /** The holder of an invitation. Audited. */
    INVITED,
    /** The holder of an invitation for a pool. Audited. */
    INVITED_POOL,
    /** A child pool's credential. */
    POOL;

    /** Null unless there is exactly one. */
    static @Nullable Access among(Set<RouteRole> roles) {
        return roles.size() == 1 && roles.iterator().next() instanceof Access access ? access : null;
    }

    boolean admits(Caller caller) {
        return switch (this) {
            case ANYONE -> true;
            case USER, MONITOR, USER_AUDITED, JOB_OWNER -> caller.person();
            case ADMIN, ADMIN_LIST -> caller.admin();
            case JOB_OWNER_OR_TASK -> caller.person() || caller.is(Credential.Kind.TASK);
            case USER_OR_AGENT -> caller.person() || caller.is(Credential.Kind.AGENT);
            case AGENT -> caller.is(Credential.Kind.AGENT) || caller.is(Credential.Kind.HOME);
            case SERVER_OWNER -> caller.is(Credential.Kind.HOME);
            case INVITED_POOL -> caller.is(Credential.Kind.POOL_INVITATION);
            case POOL -> caller.is(Credential.Kind.POOL);
            case INVITED -> caller.is(Credential.Kind.INVITATION);
        };
    }
}
