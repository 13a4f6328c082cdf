package dev.dunlin.server.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.pre;
import static j2html.TagCreator.span;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.Channel;
import dev.dunlin.api.Units;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.OutputRoutes;
import dev.dunlin.server.http.Requests;
import dev.dunlin.server.http.WebServer;
import dev.dunlin.server.jobs.TaskOutput;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.javalin.router.JavalinDefaultRoutingApi;
import j2html.tags.DomContent;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An attempt's output as it is written. Each piece ends with an element that fetches the next. */
final class OutputView implements WebServer.Routes {
    /** Of one piece. A reader who is further behind skips ahead, so the cost does not grow with the output. */
    private static final int PIECE_BYTES = 128 << 10;

    private static final Pattern COLOURS = Pattern.compile("\\e\\[[0-9;?]*+[@-~]");
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cntrl}&&[^\\n\\t]]");

    private final OutputRoutes source;

    OutputView(Services services) {
        source = services.output();
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(Address.TASK + "/piece", this::piece, Access.JOB_OWNER);
        routes.get(
                Address.TASK + "/output",
                context -> source.output(Answers.download(
                        context, "job-" + Requests.jobId(context) + "-task-" + Requests.task(context) + ".log")),
                Access.JOB_OWNER);
    }

    static DomContent card(Context context, List<Attempt> attempts, int nodes) {
        Address here = Address.of(context);
        int number = (int) Requests.number(
                context,
                "attempt",
                attempts.getLast().attempt(),
                1,
                attempts.getLast().attempt());
        Attempt attempt = attempts.stream()
                .filter(each -> each.attempt() == number)
                .findFirst()
                .orElse(attempts.getLast());
        // What a failed attempt has to say is usually on standard error.
        boolean complaint = attempt.cause() != null
                && attempt.cause() != Cause.CANCELLED
                && attempt.stderr().size() > 0;
        Channel channel = Requests.choice(context, "channel", new Channel[] {Channel.STDOUT, Channel.STDERR})
                .orElse(complaint ? Channel.STDERR : Channel.STDOUT);
        long rank = Requests.number(context, "rank", 0, 0, nodes - 1);
        Function<String, Address> part = name -> Address.of(here.path() + "/" + name)
                .with("attempt", number)
                .with("channel", channel)
                .with("rank", rank);
        return Parts.card(
                "Output",
                div(
                                iff(attempts.size() > 1, Parts.muted("attempt " + number)),
                                iff(nodes > 1, Controls.filter(here, Map.of("rank", "Rank, 0 to " + (nodes - 1)))),
                                Parts.chips(
                                        "Channel",
                                        Stream.of(Channel.STDOUT, Channel.STDERR)
                                                .map(each -> Parts.tab(
                                                        here.with("channel", each), each.toString(), each == channel))),
                                Parts.to(part.apply("output"), "Download"))
                        .withClass("actions"),
                div(pre(next(part.apply("piece"), "load")))
                        .withId("output-" + number + "-" + channel)
                        .withClass("terminal")
                        .withData("keep", "")
                        .withTabindex(0)
                        .attr("role", "region")
                        .attr("aria-label", "Output"));
    }

    /** It asks until it is replaced, so a request that fails is simply made again. */
    private static DomContent next(Address address, String first) {
        return span().withClass("cursor")
                .attr("hx-get", address)
                .attr("hx-trigger", (first.isEmpty() ? "" : first + ", ") + "every 1s")
                .attr("hx-sync", "this:drop")
                .attr("hx-swap", "outerHTML");
    }

    private void piece(Context context) {
        long asked = Requests.number(context, "offset", 0, 0, Long.MAX_VALUE);
        TaskOutput output = source.open(context);
        long size = output.size();
        long offset = Math.max(asked, size - PIECE_BYTES);
        byte[] chunks = output.chunks(offset);
        byte[] tail = output.tail(offset + chunks.length);
        ByteBuffer bytes = ByteBuffer.allocate(chunks.length + tail.length)
                .put(chunks)
                .put(tail)
                .flip();
        String text = decode(bytes, output.complete());
        if (text.isEmpty() && !output.complete()) {
            context.status(HttpStatus.NO_CONTENT);
            return;
        }
        Answers.send(
                context,
                each(
                        iff(
                                offset > asked,
                                remark(Units.formatBytes(offset - asked) + " left out here. The download has all.")),
                        span(text),
                        output.complete()
                                ? iff(
                                        size == 0 || output.cut(),
                                        remark(
                                                size == 0
                                                        ? "It wrote nothing here."
                                                        : "The rest was over the job's limit on output."))
                                : next(Address.of(context).with("offset", offset + bytes.position()), "")));
    }

    private static DomContent remark(String text) {
        return span(text).withClass("remark");
    }

    /** Unless it is the last, it leaves a character that is cut in two for the next piece. */
    static String decode(ByteBuffer bytes, boolean last) {
        CharBuffer text = CharBuffer.allocate(bytes.remaining());
        UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE).decode(bytes, text, last);
        String lines = COLOURS.matcher(text.flip())
                .replaceAll("")
                .replace("\r\n", "\n")
                .replace('\r', '\n');
        return CONTROLS.matcher(lines).replaceAll("\uFFFD");
    }
}
