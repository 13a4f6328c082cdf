package dev.dunlin.server.console;

import static j2html.TagCreator.code;
import static j2html.TagCreator.each;
import static j2html.TagCreator.footer;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.li;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.text;
import static j2html.TagCreator.ul;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Explanation;
import dev.dunlin.api.FailureGroup;
import dev.dunlin.api.JobStatus;
import dev.dunlin.api.Limits;
import dev.dunlin.api.TaskState;
import dev.dunlin.protocol.text.Reasons;
import dev.dunlin.protocol.text.Words;
import j2html.tags.DomContent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Why a job's tasks wait, and why they failed. */
final class Diagnosis {
    private static final int GROUPS = 8;

    private Diagnosis() {}

    static @Nullable DomContent waiting(Explanation why) {
        if (why.verdict() == Explanation.Verdict.NONE) {
            return null;
        }
        return Parts.card(
                "Why it waits",
                Parts.muted(Words.count(why.eligible()) + " of " + Words.some(why.agents(), "agent") + " eligible"),
                Parts.padded(
                        p(Reasons.verdict(why))
                                .withClass(why.verdict() == Explanation.Verdict.IMPOSSIBLE ? "lead bad" : "lead"),
                        ul(
                                        each(
                                                why.obstacles(),
                                                obstacle -> li(
                                                        strong(Words.some(obstacle.agents(), "agent")),
                                                        text(" " + Reasons.cause(obstacle.kind())),
                                                        code(Words.plain(obstacle.subject())))),
                                        each(
                                                why.ahead(),
                                                job -> li(
                                                        strong(Words.tasks(job.tasks())),
                                                        text(" ahead, in "),
                                                        Parts.to(Address.job(job.job()), "job " + job.job()),
                                                        text(" of " + job.user() + ", at priority " + job.priority()))))
                                .withClass("reasons"),
                        each(why.advice(), advice -> p(Words.plain(advice)).withClass("advice"))));
    }

    static DomContent failures(JobStatus job, List<FailureGroup> groups) {
        long failed = job.counts().failed();
        long shown =
                groups.stream().limit(GROUPS).mapToLong(FailureGroup::count).sum();
        String scope = (failed > Limits.FAILURES_GROUPED
                        ? "Among the latest " + Words.count(Limits.FAILURES_GROUPED) + " failures. "
                        : "")
                + (groups.size() > GROUPS ? Words.count(failed - shown) + " more have failed." : "");
        return Parts.card(
                "Failures by cause",
                Parts.to(Address.tasks(job.id()).with("state", TaskState.FAILED), "Failed tasks"),
                new Table<FailureGroup>(group -> "failure-" + group.tasks().getFirst())
                        .number(
                                "Tasks",
                                group -> strong(Words.count(group.count())).withClass("bad"))
                        .column("Step", FailureGroup::step)
                        .onlyIf(groups.stream().anyMatch(group -> group.step() != null))
                        .column("Cause", FailureGroup::cause)
                        .minor()
                        .wide(
                                "Message",
                                group -> span(Words.shorten(requireNonNullElse(group.message(), ""), 400))
                                        .withClass("wrap"))
                        .column(
                                "Such as",
                                group -> span(each(
                                                group.tasks(),
                                                task -> Parts.to(Address.task(job.id(), task), task.toString())))
                                        .withClass("links"))
                        .of(groups.stream().limit(GROUPS).toList()),
                iff(!scope.isEmpty(), footer(scope)));
    }
}
