package dev.dunlin.server.console;

import static j2html.TagCreator.a;
import static j2html.TagCreator.div;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.p;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.Problem;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.http.Gate;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpStatus;
import j2html.tags.DomContent;
import java.util.function.Consumer;

/** Replies to browsers: with htmx in parts, and without it in whole pages. */
final class Answers {
    private Answers() {}

    static boolean partial(Context context) {
        return context.header("HX-Request") != null;
    }

    static void send(Context context, DomContent content) {
        context.contentType("text/html; charset=utf-8").result(content.render().getBytes(UTF_8));
    }

    static void redirect(Context context, String address) {
        if (partial(context)) {
            context.header("HX-Redirect", address).status(HttpStatus.NO_CONTENT);
        } else {
            context.redirect(address, HttpStatus.SEE_OTHER);
        }
    }

    /** Says what was done, and has the page show it. */
    static void done(Context context, String message, String back) {
        if (partial(context)) {
            send(
                    context.header("HX-Retarget", "#notice").header("HX-Trigger", "changed"),
                    div(message).withClass("toast"));
        } else {
            redirect(context, back);
        }
    }

    /** Makes the change that a form asks for, and then says so. */
    static Handler changing(Consumer<Form> change, String outcome, String back) {
        return context -> {
            change.accept(Form.read(context));
            done(context, outcome, back);
        };
    }

    /** Shows a secret, this once, in the form that asked for it. */
    static void reveal(Context context, String section, String explanation, String secret) {
        DomContent content = div(p(explanation), Parts.copyable(secret)).withClass("secret");
        send(
                context,
                partial(context)
                        ? content
                        : Frame.around(Page.still("Secret", section, content), Gate.caller(context)));
    }

    static void problem(Context context, Problem problem) {
        boolean stranger = context.status() == HttpStatus.UNAUTHORIZED;
        boolean reading = context.method().equals(HandlerType.GET);
        boolean passing = context.statusCode() >= 500 || problem.code() == DunlinException.Code.BUSY;
        context.res().setHeader("Content-Disposition", null);
        if (!partial(context)) {
            send(
                    context,
                    stranger
                            ? SignInPage.form(reading ? Address.of(context).toString() : Address.HOME)
                            : page(context, problem));
        } else if (stranger || (reading && !passing)) {
            context.header("HX-Refresh", "true");
        } else if (reading) {
            context.header("HX-Reswap", "none");
        } else {
            send(context, div(problem.message()).withClass("problem").attr("role", "alert"));
        }
    }

    private static DomContent page(Context context, Problem problem) {
        String title = switch (problem.code()) {
            case NOT_FOUND -> "Not found";
            case NOT_ALLOWED -> "Not allowed";
            case BAD_INPUT, TOO_LARGE, CLOSED, REFUSED -> "That cannot be done";
            case BUSY, UNAVAILABLE, FULL, INTERNAL -> "Not available";
        };
        DomContent content = div(
                        h1(title),
                        p(problem.message()),
                        a("Go to the overview").withHref(Address.HOME).withClass("button"))
                .withClass("empty");
        Caller caller = Gate.callerIfKnown(context);
        return caller == null ? Frame.bare(title, content) : Frame.around(Page.still(title, "", content), caller);
    }

    /** Sends the body as a file, which a browser never shows or runs. */
    static Context download(Context context, String name) {
        return context.header(
                "Content-Disposition",
                "attachment; filename*=UTF-8''" + Address.encode(name).replace("*", "%2A"));
    }
}
