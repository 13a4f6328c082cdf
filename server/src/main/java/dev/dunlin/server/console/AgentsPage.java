package dev.dunlin.server.console;

import static dev.dunlin.api.DunlinException.badInput;
import static j2html.TagCreator.button;
import static j2html.TagCreator.div;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.header;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.input;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.span;
import static j2html.TagCreator.table;

import dev.dunlin.api.AgentAction;
import dev.dunlin.api.AgentChange;
import dev.dunlin.api.AgentSelection;
import dev.dunlin.api.AgentState;
import dev.dunlin.api.AgentStatus;
import dev.dunlin.api.Invitation;
import dev.dunlin.api.Units;
import dev.dunlin.protocol.text.Facts;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.server.access.AgentControl;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.access.Invitations;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.Gate;
import dev.dunlin.server.http.Requests;
import dev.dunlin.server.http.Searches;
import dev.dunlin.server.http.WebServer;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import j2html.tags.DomContent;
import j2html.tags.specialized.ButtonTag;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The list of agents, orders for them, and the line that adds one. */
final class AgentsPage implements WebServer.Routes {
    private static final String INVITE = Address.HOME + "/invitations";

    private enum Sort {
        NAME(Comparator.comparing(AgentStatus::name)),
        STATE(Comparator.comparing(AgentStatus::state)),
        RUNNING(Comparator.comparingInt(AgentStatus::running));

        @SuppressWarnings("ImmutableEnumChecker")
        final Comparator<AgentStatus> order;

        Sort(Comparator<AgentStatus> order) {
            this.order = order;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final Services services;

    AgentsPage(Services services) {
        this.services = services;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(Address.AGENTS, Page.handler(this::page), Access.USER);
        routes.post(Address.AGENTS, this::order, Access.USER_AUDITED);
        routes.post(INVITE, this::invite, Access.USER_AUDITED);
    }

    private void order(Context context) throws IOException {
        Form form = Form.read(context);
        AgentAction action = form.choice("action", AgentAction.values());
        if (form.all("agent").isEmpty()) {
            throw badInput("Tick the agents to " + action + " first.");
        }
        List<AgentChange> changes =
                services.agents().act(Gate.caller(context), action, new AgentSelection(form.all("agent"), null));
        if (action == AgentAction.REMOVE) {
            Answers.redirect(context, Address.AGENTS);
        } else {
            Answers.done(
                    context,
                    changes.size() == 1
                            ? changes.getFirst().name() + " is "
                                    + changes.getFirst().state() + "."
                            : "Told " + Words.some(changes.size(), "agent") + " to " + action + ".",
                    Address.AGENTS);
        }
    }

    private void invite(Context context) throws IOException {
        Form form = Form.read(context);
        Invitation invitation = services.invitations()
                .invite(
                        Gate.caller(context),
                        form.given("group").orElse(null),
                        form.duration("expires")
                                .orElse(Invitations.DEFAULT_LIFE)
                                .toMillis(),
                        form.integer("uses").orElse(1));
        String reach = context.req().isSecure()
                ? ""
                : " Other machines can join only once the server listens beyond this one, as with --listen 0.0.0.0:7717.";
        Answers.reveal(
                context,
                Address.AGENTS,
                "Run this on the machine. It holds a secret, and is shown only now." + reach,
                invitation.command());
    }

    private Page page(Context context) {
        Caller caller = Gate.caller(context);
        Address here = Address.of(context);
        List<AgentStatus> all = services.agents().list(caller, Searches.text(context, "where"));
        AgentState state =
                Requests.choice(context, "state", AgentState.values()).orElse(null);
        Sort sort = Requests.choice(context, "sort", Sort.values()).orElse(Sort.NAME);
        boolean descending = Requests.flag(context, "descending", false);
        int offset = Searches.offset(context);
        List<AgentStatus> matches = all.stream()
                .filter(agent -> state == null || agent.state() == state)
                .sorted(descending ? sort.order.reversed() : sort.order)
                .toList();
        List<AgentStatus> agents =
                matches.stream().skip(offset).limit(Table.PAGE_ROWS).toList();
        Map<AgentState, Long> counts =
                all.stream().collect(Collectors.groupingBy(AgentStatus::state, TreeMap::new, Collectors.counting()));
        boolean controls = agents.stream().anyMatch(agent -> AgentControl.controls(caller, agent.owner()));
        DomContent list = agents.isEmpty()
                ? here.query().isEmpty()
                        ? none(caller)
                        : Parts.empty(
                                "No agent matches",
                                "An agent that has gone stays listed for an hour.",
                                Parts.to(Address.AGENTS, "Show all agents").withClass("button"))
                : Controls.post(
                        Address.AGENTS,
                        iff(
                                controls,
                                header(Parts.muted("With those ticked"), orders("the ticked agents", null))
                                        .withClass("selection")),
                        table(caller, controls).of(agents, new Table.Order(here, sort, descending)),
                        Table.pager(here, offset, agents.size(), offset + agents.size() < matches.size(), (long)
                                matches.size()));
        return Page.live(
                "Agents",
                Address.AGENTS,
                Parts.heading(null, h1("Agents"), invitation("invite", Controls.primary("Add an agent"), caller)),
                div(
                                Parts.chips(
                                        "State",
                                        Stream.concat(
                                                Stream.of(Parts.chip(
                                                        here.narrowed("state", null),
                                                        "All",
                                                        all.size(),
                                                        state == null)),
                                                counts.entrySet().stream()
                                                        .map(each -> Parts.chip(
                                                                here.narrowed("state", each.getKey()),
                                                                Parts.capital(each.getKey()),
                                                                each.getValue(),
                                                                each.getKey() == state)))),
                                Controls.filter(here, Map.of("where", "agent.site == 'lab'")))
                        .withClass("toolbar"),
                section(list).withClass("card"),
                ProvidersView.card(services.providers().list(caller), caller.admin()));
    }

    static DomContent none(Caller caller) {
        return Parts.empty(
                "No agent has joined",
                "Tasks wait until one does. On the server's machine, run:",
                Parts.copyable("dunlin agent"),
                invitation("invite-first", button("Add another machine"), caller));
    }

    private static DomContent invitation(String id, ButtonTag opener, Caller caller) {
        return Controls.dialog(
                id,
                opener,
                "Add an agent",
                INVITE,
                Controls.primary("Show the line").isAutofocus(),
                p("One line joins a machine to the pool."
                                + (caller.admin() ? "" : " Your agents run only your own tasks."))
                        .withClass("muted"),
                Controls.row(
                        Controls.field("Machines", Controls.whole("uses", 1)),
                        Controls.field(
                                "Valid for",
                                Controls.line("expires", Units.formatMillis(Invitations.DEFAULT_LIFE.toMillis()))),
                        Controls.field("Group", Controls.line("group").withPlaceholder("none"))));
    }

    private static Table<AgentStatus> table(Caller caller, boolean controls) {
        return new Table<AgentStatus>(agent -> "agent-" + agent.name())
                .actions(agent -> AgentControl.controls(caller, agent.owner())
                        ? input().withType("checkbox")
                                .withName("agent")
                                .withValue(agent.name())
                                .attr("aria-label", "Tick " + agent.name())
                        : null)
                .onlyIf(controls)
                .column("Agent", agent -> Parts.agent(agent.name()))
                .sortedBy(Sort.NAME)
                .column("State", agent -> Parts.state(agent.state()))
                .sortedBy(Sort.STATE)
                .number("Running", AgentStatus::running)
                .sortedBy(Sort.RUNNING)
                .minor()
                .column("CPUs", AgentsPage::cpus)
                .column(
                        "Memory",
                        agent -> Parts.meter(
                                (double) agent.usedMemoryBytes(),
                                (double) agent.memoryBytes(),
                                Units.formatBytes(agent.usedMemoryBytes()) + " / "
                                        + Units.formatBytes(agent.memoryBytes())))
                .least()
                .wide(
                        "Notes",
                        agent -> span(Parts.clipped(
                                        agent.reason() != null
                                                ? agent.reason()
                                                : (resources(agent) + " " + Facts.attributes(agent.facts())).strip()))
                                .withClass("muted"))
                .minor();
    }

    static DomContent cpus(AgentStatus agent) {
        return Parts.meter(
                agent.usedCpus(),
                agent.cpus(),
                Units.formatNumber(agent.usedCpus(), 2) + " / " + Units.formatNumber(agent.cpus(), 2));
    }

    static String resources(AgentStatus agent) {
        return agent.resources().entrySet().stream()
                .map(offer -> offer.getKey() + " " + agent.usedResources().getOrDefault(offer.getKey(), 0L) + "/"
                        + offer.getValue())
                .collect(Collectors.joining(", "));
    }

    /** @param only null for a selection, which is offered every order */
    static DomContent orders(String whom, @Nullable AgentStatus only) {
        AgentAction standing = only == null ? null : only.order();
        return div(
                        iff(only == null || standing != null, order(button("Resume"), AgentAction.RESUME)),
                        iff(
                                standing != AgentAction.PAUSE,
                                order(button("Pause"), AgentAction.PAUSE)
                                        .withTitle("Take no more tasks, and suspend those that run")),
                        iff(
                                standing != AgentAction.DRAIN,
                                order(button("Drain"), AgentAction.DRAIN)
                                        .withTitle("Take no more tasks, and let those that run finish")),
                        confirmed(
                                AgentAction.STOP,
                                "Stop",
                                whom,
                                "Tasks that run are stopped and rescheduled, at no cost in retries. No others start until Resume."),
                        confirmed(
                                AgentAction.SHUTDOWN,
                                "Shut down",
                                whom,
                                "All work is handed back, and the agent's process ends. Only someone at the machine can start it again."),
                        confirmed(
                                AgentAction.REMOVE,
                                "Remove",
                                whom,
                                "After a shutdown, the credential is revoked. Joining again takes a new invitation."))
                .withClass("actions");
    }

    private static ButtonTag order(ButtonTag button, AgentAction action) {
        return button.withId("order-" + action).withName("action").withValue(action.toString());
    }

    private static DomContent confirmed(AgentAction action, String name, String whom, String effect) {
        String id = "confirm-" + action;
        return Controls.popup(
                id,
                Controls.danger(name),
                name + " " + whom + "?",
                div(
                                p(effect),
                                div(Controls.closer(id), order(Controls.danger(name), action))
                                        .withClass("buttons"))
                        .withClass("sheet"));
    }
}
