package dev.dunlin.server.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;

import dev.dunlin.server.http.Gate;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import j2html.tags.DomContent;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * @param section the address of the entry in the navigation that it belongs to
 * @param live whether browsers keep it up to date
 */
record Page(String title, String section, boolean live, DomContent content) {
    static Page live(String title, String section, @Nullable DomContent... content) {
        return new Page(title, section, true, each(content));
    }

    static Page still(String title, String section, @Nullable DomContent... content) {
        return new Page(title, section, false, each(content));
    }

    /** A page that htmx asks for again needs no frame. Browsers ask less often for one that took long to make. */
    static Handler handler(Function<Context, Page> source) {
        return context -> {
            long began = System.nanoTime();
            Page page = source.apply(context);
            context.header("Server-Timing", "page;dur=" + (System.nanoTime() - began) / 1_000_000);
            Answers.send(context, Answers.partial(context) ? page.view() : Frame.around(page, Gate.caller(context)));
        };
    }

    DomContent view() {
        return div(content).withClass("view").withCondData(live, "live", "");
    }
}
