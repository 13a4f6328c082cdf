package dev.dunlin.server.http;

import static dev.dunlin.api.DunlinException.notAllowed;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Limits;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.time.Duration;

/** The cookie in which a browser keeps its login. Only the console takes it, so no page can call the API in a user's name. */
public final class Sessions {
    public static final String CONSOLE = "/console";

    private Sessions() {}

    public static boolean inConsole(Context context) {
        return context.path().equals(CONSOLE) || context.path().startsWith(CONSOLE + "/");
    }

    /** Empty if there is none. */
    static String token(Context context) {
        String token = inConsole(context) ? requireNonNullElse(context.cookie(name(context)), "") : "";
        if (!token.isEmpty() && !context.method().equals(HandlerType.GET)) {
            checkOrigin(context);
        }
        return token;
    }

    /**
     * Refuses a request that another site's page has made. Pages cannot set these headers. SameSite alone would not do,
     * since it trusts other ports of this host, and other hosts of its domain.
     */
    public static void checkOrigin(Context context) {
        String site = context.header("Sec-Fetch-Site");
        if (site == null
                ? !(context.scheme() + "://" + context.host()).equals(context.header("Origin"))
                : !site.equals("same-origin")) {
            throw notAllowed("The request did not come from one of the console's own pages.");
        }
    }

    public static void begin(Context context, String token) {
        set(context, token, Duration.ofDays(Limits.SESSION_DAYS));
    }

    public static void end(Context context) {
        set(context, "", Duration.ZERO);
    }

    /** Lax, so that a link from elsewhere opens signed in. */
    private static void set(Context context, String token, Duration life) {
        context.header(
                "Set-Cookie",
                name(context) + "=" + token + "; Path=/; Max-Age=" + life.toSeconds() + "; HttpOnly; SameSite=Lax"
                        + (context.req().isSecure() ? "; Secure" : ""));
    }

    /** With the port, since browsers do not keep the cookies of two pools on one host apart. */
    private static String name(Context context) {
        return (context.req().isSecure() ? "__Host-" : "") + "dunlin-" + context.port();
    }
}
