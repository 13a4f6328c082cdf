package dev.dunlin.server.console;

import static j2html.TagCreator.a;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.p;
import static j2html.TagCreator.small;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.summary;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.CpuRange;
import dev.dunlin.api.Credits;
import dev.dunlin.api.Goal;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Moments;
import dev.dunlin.api.Options;
import dev.dunlin.api.Units;
import dev.dunlin.api.task.Parameter;
import dev.dunlin.api.task.TaskType;
import dev.dunlin.api.task.TypeCall;
import dev.dunlin.protocol.text.Param;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.protocol.types.TypeCalls;
import dev.dunlin.protocol.wire.Secrets;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.Gate;
import dev.dunlin.server.http.Requests;
import dev.dunlin.server.http.Searches;
import dev.dunlin.server.http.WebServer;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import j2html.tags.DomContent;
import java.io.IOException;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A form for a job, built from the parameters of a task type. */
final class SubmitPage implements WebServer.Routes {
    private static final String USUAL_TYPE = "script";
    private static final String WITH = "with.";

    private final Services services;

    SubmitPage(Services services) {
        this.services = services;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(Address.SUBMIT, Page.handler(this::page), Access.USER);
        routes.post(Address.SUBMIT, this::submit, Access.USER);
    }

    private Page page(Context context) {
        List<TaskType> catalogue = services.catalogue().list();
        TaskType type = TypeCalls.find(requireNonNullElse(Searches.text(context, "type"), USUAL_TYPE), catalogue);
        Map<String, TaskType> highest = new TreeMap<>(
                Comparator.comparing((String name) -> !name.equals(USUAL_TYPE)).thenComparing(name -> name));
        catalogue.forEach(each -> highest.put(each.name(), each));
        List<TaskType> versions = catalogue.stream()
                .filter(each -> each.name().equals(type.name()))
                .toList();
        Address here = Address.of(Address.SUBMIT);
        return Page.still(
                "Submit a job",
                Address.SUBMIT,
                Parts.heading(null, h1("Submit a job")),
                div(
                                nav(each(
                                                highest,
                                                (name, each) -> a(
                                                                strong(name),
                                                                small(Words.shorten(each.description(), 90)))
                                                        .withHref(here.with("type", name)
                                                                .toString())
                                                        .condAttr(name.equals(type.name()), "aria-current", "true")))
                                        .withClass("types")
                                        .attr("aria-label", "Task type"),
                                Controls.sheet(
                                        Address.SUBMIT,
                                        Controls.primary("Submit"),
                                        Controls.hidden("type", type.label()),
                                        Controls.hidden("key", Secrets.fresh()),
                                        Parts.card(
                                                "What to run",
                                                versions.size() == 1
                                                        ? Parts.muted(type.label())
                                                        : Parts.chips(
                                                                "Version",
                                                                versions.stream()
                                                                        .map(each -> Parts.tab(
                                                                                here.with("type", each.label()),
                                                                                each.version(),
                                                                                each.equals(type)))),
                                                Parts.padded(
                                                        type.parameters().isEmpty()
                                                                ? p("This type has no parameters.")
                                                                        .withClass("muted")
                                                                : each(type.parameters(), SubmitPage::field))),
                                        sweep(),
                                        options()))
                        .withClass("submit"));
    }

    /** Numbers are typed as text, because they may be placeholders. */
    private static DomContent field(Parameter parameter) {
        String name = WITH + parameter.name();
        String fallback = requireNonNullElse(parameter.defaultValue(), "");
        List<String> choices =
                parameter.kind() == Parameter.Kind.BOOLEAN ? List.of("false", "true") : parameter.choices();
        DomContent control;
        if (parameter.kind() == Parameter.Kind.MAP) {
            control = Controls.lines(name, 2).withPlaceholder("KEY=VALUE, one a line");
        } else if (!choices.isEmpty()) {
            control = Controls.choice(
                            name,
                            parameter.required()
                                    ? Stream.concat(Stream.of(""), choices.stream())
                                            .toList()
                                    : choices,
                            fallback)
                    .withCondRequired(parameter.required());
        } else if (parameter.name().equals(USUAL_TYPE) || fallback.contains("\n")) {
            control = Controls.lines(name, 6).withText(fallback).withCondRequired(parameter.required());
        } else {
            control = Controls.line(name, fallback)
                    .withClass("code")
                    .withCondRequired(parameter.required())
                    .withCondPlaceholder(
                            parameter.restricted(), parameter.kind().toString());
        }
        return Controls.field(
                parameter.name() + (parameter.required() ? " (required)" : ""), control, parameter.description());
    }

    private static DomContent sweep() {
        return Parts.card(
                "Sweep",
                Parts.muted("Leave it empty for one task"),
                Parts.padded(Controls.row(
                        Controls.field(
                                "Array",
                                Controls.line("array").withPlaceholder("1-100").withClass("code"),
                                "A task for each index, as {index}. Not with the other two."),
                        Controls.field(
                                "Parameters",
                                Controls.lines("params", 2).withPlaceholder("rate=0.1,0.01\nsize=s,m,l"),
                                "A task for each combination, as {rate}."),
                        Controls.field(
                                "List",
                                Controls.lines("list", 2).withPlaceholder("a.dat\nb.dat"),
                                "A task for each line, as {}."))));
    }

    private static DomContent options() {
        return Parts.card(
                "Options",
                null,
                Parts.padded(
                        Controls.row(
                                Controls.field("Name", Controls.line("name").withPlaceholder("from the command")),
                                Controls.field(
                                        "CPUs for each task",
                                        Controls.line("cpus").withPlaceholder("1, or a range such as 2-16")),
                                Controls.field(
                                        "Memory for each task",
                                        Controls.line("memory").withPlaceholder("such as 2G"))),
                        Controls.row(
                                Controls.field(
                                        "Priority",
                                        Controls.whole("priority", "").withPlaceholder("0")),
                                Controls.field(
                                        "Retries", Controls.whole("retries", "").withPlaceholder("0")),
                                Controls.field(
                                        "Time limit", Controls.line("timeLimit").withPlaceholder("such as 10m"))),
                        Controls.row(
                                Controls.field(
                                        "Estimate",
                                        Controls.line("estimate").withPlaceholder("such as 5m"),
                                        "For each task, until such tasks have run."),
                                Controls.field(
                                        "Deadline",
                                        Controls.line("deadline").withPlaceholder("such as 09:00 or 2h"),
                                        "On the server's clock. The job is refused unless this can be promised.")),
                        Controls.row(
                                Controls.field(
                                        "Budget",
                                        Controls.line("budget").withPlaceholder("no limit"),
                                        "The most credits that other pools may charge."),
                                Controls.field(
                                        "Least",
                                        Controls.choice("least", List.of("", Goal.TIME, Goal.COST), ""),
                                        "What the choice of pools makes least.")),
                        details(
                                summary("Where it runs"),
                                Controls.field(
                                        "Requirement",
                                        Controls.line("require")
                                                .withClass("code")
                                                .withPlaceholder("agent.site == 'lab'"),
                                        "A condition that an agent must meet."),
                                Controls.field(
                                        "Directory",
                                        Controls.line("directory").withClass("code"),
                                        "By default, the home directory of the agent's user."),
                                Controls.row(
                                        Controls.field(
                                                "Environment",
                                                Controls.lines("env", 2).withPlaceholder("NAME=VALUE, one a line")),
                                        Controls.field(
                                                "Resources",
                                                Controls.lines("resources", 2).withPlaceholder("gpu=1")),
                                        Controls.field(
                                                "At most at once",
                                                Controls.whole("maxRunning", "").withPlaceholder("no limit"))))));
    }

    private void submit(Context context) throws IOException {
        Form form = Form.read(context);
        TaskType type = TypeCalls.find(form.text("type"), services.catalogue().list());
        JobSpec spec = JobSpec.type(type.label(), parameters(type, form)).options(options(form));
        spec = form.given("array").map(spec::array).orElse(spec);
        for (String line : form.lines("params")) {
            Param param = Param.parse(line);
            spec = spec.param(param.name(), param.values());
        }
        if (!form.lines("list").isEmpty()) {
            spec = spec.each(form.lines("list"));
        }
        // A form that is sent twice unchanged makes one job.
        String key = form.given("key").isEmpty() ? null : form.fingerprint();
        Answers.redirect(
                context,
                Address.job(
                        services.jobs().submit(Gate.caller(context), spec, key).id()));
    }

    private static Map<String, String> parameters(TaskType type, Form form) {
        Map<String, String> with = new LinkedHashMap<>();
        for (Parameter parameter : type.parameters()) {
            String field = WITH + parameter.name();
            if (parameter.kind() == Parameter.Kind.MAP) {
                TypeCall.parse(form.lines(field))
                        .forEach((key, value) -> with.put(parameter.name() + "." + key, value));
            } else if (form.given(field).isPresent()) {
                with.put(parameter.name(), parameter.restricted() ? form.text(field) : form.exact(field));
            } else if (!parameter.required()
                    && !parameter.restricted()
                    && !form.all(field).isEmpty()) {
                with.put(parameter.name(), ""); // its default was deleted
            }
        }
        return with;
    }

    private static Options options(Form form) {
        Options.Builder options = Options.builder();
        form.given("name").ifPresent(options::name);
        CpuRange.parse(form.text("cpus"))
                .ifPresentOrElse(
                        range -> options.cpuRange(range.min(), range.max()),
                        () -> form.decimal("cpus").ifPresent(options::cpus));
        form.given("memory").map(Units::parseBytes).ifPresent(options::memoryBytes);
        form.integer("priority").ifPresent(options::priority);
        form.integer("retries").ifPresent(options::retries);
        form.integer("maxRunning").ifPresent(options::maxRunning);
        form.duration("timeLimit").ifPresent(options::timeLimit);
        form.duration("estimate").ifPresent(options::estimate);
        form.given("deadline")
                .map(text -> Moments.parse(text, ZonedDateTime.now(ZoneId.systemDefault())))
                .ifPresent(options::deadline);
        form.given("budget").map(Credits::parse).ifPresent(options::budget);
        form.given("least").map(_ -> form.choice("least", Goal.values())).ifPresent(options::least);
        form.given("require").ifPresent(options::require);
        form.given("directory").ifPresent(options::directory);
        TypeCall.parse(form.lines("env")).forEach(options::env);
        TypeCall.parse(form.lines("resources"))
                .forEach((name, amount) ->
                        options.resource(name.strip(), Requests.parse(name, amount.strip(), 0, Long.MAX_VALUE)));
        return options.build();
    }
}
