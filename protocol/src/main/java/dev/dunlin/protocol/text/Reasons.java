package dev.dunlin.protocol.text;

import dev.dunlin.api.Explanation;
import java.util.ArrayList;
import java.util.List;

/** An explanation as lines of text. */
public final class Reasons {
    private Reasons() {}

    public static String verdict(Explanation explanation) {
        return "Job " + explanation.job()
                + switch (explanation.verdict()) {
                    case NONE -> " waits for no agent. ";
                    case BUSY -> " waits for room. ";
                    case LIMITED ->
                        explanation.obstacles().stream()
                                        .anyMatch(each -> each.kind().matches("resting|closing"))
                                ? " is held back. "
                                : " is held back by a limit. ";
                    case STARTING -> " waits for machines. ";
                    case BLOCKED -> " waits for other work. ";
                    case IMPOSSIBLE -> " cannot run in the pool as it is. ";
                }
                + Words.plain(explanation.summary());
    }

    /** What rules agents out, what is ahead, and what to change. */
    public static List<String> details(Explanation explanation) {
        List<String> lines = new ArrayList<>();
        if (explanation.agents() > 0) {
            lines.add("Agents: " + Words.count(explanation.agents()) + " connected, "
                    + Words.count(explanation.eligible()) + " eligible");
            int width = Words.count(explanation.agents()).length();
            for (Explanation.Obstacle obstacle : explanation.obstacles()) {
                String count = Words.count(obstacle.agents());
                lines.add(" ".repeat(2 + Math.max(0, width - count.length())) + count + " " + cause(obstacle.kind())
                        + obstacle.subject());
            }
        }
        if (explanation.jobsAhead() > 0) {
            lines.add("Ahead: " + Words.tasks(explanation.tasksAhead()) + " of " + Words.count(explanation.jobsAhead())
                    + (explanation.jobsAhead() == 1 ? " job" : " jobs"));
            explanation
                    .ahead()
                    .forEach(job -> lines.add("  job " + job.job() + " of " + job.user() + ", priority "
                            + job.priority() + ": " + Words.tasks(job.tasks())));
        }
        if (!explanation.advice().isEmpty()) {
            lines.add("What to change:");
            explanation.advice().forEach(advice -> lines.add("  " + advice));
        }
        return lines.stream().map(Words::plain).toList();
    }

    /** What stands before an obstacle's subject. */
    public static String cause(String kind) {
        return switch (kind) {
            case "require", "on" -> "ruled out by --" + kind + " ";
            case "rule" -> "ruled out by the rule ";
            case "accept" -> "ruled out by ";
            case "resource" -> "too small for ";
            case "aside" -> "set aside: ";
            default -> kind + ": ";
        };
    }
}
