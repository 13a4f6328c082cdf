package dev.dunlin.server.console;

import static j2html.TagCreator.code;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.footer;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.pre;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.AgentStatus;
import dev.dunlin.api.AgentTask;
import dev.dunlin.api.LoadSample;
import dev.dunlin.api.LogLine;
import dev.dunlin.api.Units;
import dev.dunlin.protocol.text.Facts;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.server.access.AgentControl;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.Gate;
import dev.dunlin.server.http.WebServer;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import j2html.tags.DomContent;
import java.util.List;

/** One agent: its load, its tasks, its log and its facts. */
final class AgentPage implements WebServer.Routes {
    private static final int LOG_LINES = 300;

    private final AgentControl agents;

    AgentPage(Services services) {
        agents = services.agents();
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(Address.AGENTS + "/{name}", Page.handler(this::page), Access.USER);
    }

    private Page page(Context context) {
        Caller caller = Gate.caller(context);
        String name = context.pathParam("name");
        AgentStatus agent = agents.status(caller, name);
        boolean controls = AgentControl.controls(caller, agent.owner());
        List<LoadSample> load = agents.load(name, 0);
        return Page.live(
                name,
                Address.AGENTS,
                Parts.heading(
                        Parts.trail(Parts.to(Address.AGENTS, "Agents"), span(name)),
                        h1(Parts.clipped(name), Parts.state(agent.state())),
                        iff(
                                controls,
                                Controls.post(
                                        Address.AGENTS,
                                        Controls.hidden("agent", name),
                                        AgentsPage.orders(name, agent)))),
                agent.reason() == null
                        ? null
                        : Parts.banner("reason", agent.state().toString(), text(Words.plain(agent.reason()))),
                Parts.stats(
                        Parts.stat("Running", Words.count(agent.running()), "tasks"),
                        Parts.stat(
                                "CPUs",
                                Units.formatNumber(agent.usedCpus(), 2),
                                "taken, of " + Units.formatNumber(agent.cpus(), 2)),
                        Parts.stat(
                                "Memory",
                                Units.formatBytes(agent.usedMemoryBytes()),
                                "taken, of " + Units.formatBytes(agent.memoryBytes()))),
                div(
                                new Chart<>("Machine load", load, LoadSample::atMillis)
                                        .series("CPU", "running", sample -> 100 * sample.cpu())
                                        .series("memory", "cancelled", sample -> 100 * sample.memory())
                                        .draw("%"),
                                new Chart<>("Tasks", load, LoadSample::atMillis)
                                        .series("running", "running", LoadSample::running)
                                        .draw(""))
                        .withId("charts")
                        .withClass("charts"),
                tasks(agents.tasks(caller, name), controls),
                controls ? log(agents.log(caller, name, 0)) : null,
                Parts.columns(
                        terms(agent),
                        Parts.card(
                                "Facts",
                                null,
                                Parts.facts(each(
                                        agent.facts(),
                                        (fact, value) -> Parts.fact(
                                                fact, code(Words.shorten(Facts.value(fact, value), 300))))))));
    }

    private static DomContent tasks(List<AgentTask> tasks, boolean all) {
        return Parts.card(
                "Running tasks",
                iff(
                        tasks.size() > Table.PAGE_ROWS,
                        Parts.muted("The first " + Table.PAGE_ROWS + " of " + Words.count(tasks.size()))),
                tasks.isEmpty()
                        ? footer(all ? "It runs nothing now." : "It runs none of your tasks now.")
                        : new Table<AgentTask>(task -> "task-" + task.job() + "-" + task.task())
                                .column(
                                        "Task",
                                        task -> Parts.to(
                                                Address.task(task.job(), task.task()),
                                                "Job " + task.job() + ", task " + task.task()))
                                .column("State", task -> Parts.state(task.state()))
                                .wide("Program", task -> Parts.clipped(task.program()))
                                .minor()
                                .column("User", AgentTask::user)
                                .minor()
                                .number("CPUs", task -> Units.formatNumber(task.cpus(), 3))
                                .minor()
                                .number("Started", task -> Parts.ago(task.startedAtMillis()))
                                .of(tasks.stream().limit(Table.PAGE_ROWS).toList()));
    }

    private static DomContent log(List<LogLine> lines) {
        return Parts.card(
                "Log",
                iff(lines.size() > LOG_LINES, Parts.muted("The latest " + LOG_LINES + " lines")),
                lines.isEmpty()
                        ? footer("It has logged nothing since this server started.")
                        : div(pre(each(
                                        lines.subList(Math.max(0, lines.size() - LOG_LINES), lines.size()),
                                        line -> span(Words.plain(line.text()) + "\n")
                                                .withId("line-" + line.atMillis()))))
                                .withClass("terminal")
                                .withTabindex(0)
                                .attr("role", "region")
                                .attr("aria-label", "Log"));
    }

    private static DomContent terms(AgentStatus agent) {
        return Parts.card(
                "Terms",
                null,
                Parts.facts(
                        Parts.fact("Owner", requireNonNullElse(agent.owner(), "the server's owner")),
                        Parts.fact("Accepts", agent.accept() == null ? "any task" : code(agent.accept())),
                        Parts.fact("Prefers", agent.prefer() == null ? null : code(agent.prefer())),
                        Parts.fact("Resources in use", AgentsPage.resources(agent)),
                        Parts.fact("Hours", requireNonNullElse(agent.hours(), "always")),
                        Parts.fact("Opens", agent.opensAtMillis() == null ? null : Parts.clock(agent.opensAtMillis())),
                        Parts.fact(
                                "Closes", agent.closesAtMillis() == null ? null : Parts.clock(agent.closesAtMillis())),
                        Parts.fact("Leaves", agent.untilMillis() == null ? null : Parts.clock(agent.untilMillis()))));
    }
}
