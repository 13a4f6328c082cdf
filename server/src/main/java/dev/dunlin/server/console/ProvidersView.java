package dev.dunlin.server.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.footer;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.p;
import static j2html.TagCreator.pre;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.text;

import dev.dunlin.api.Allocation;
import dev.dunlin.api.ProviderStatus;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.WebServer;
import dev.dunlin.server.providers.ProviderControl;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import j2html.tags.DomContent;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The providers that start agents on demand, with their machines and their failed starts. */
final class ProvidersView implements WebServer.Routes {
    private static final String ALL = Address.HOME + "/providers/";

    private final ProviderControl control;

    ProvidersView(Services services) {
        control = services.providers();
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.post(
                ALL + "{name}/pause", context -> done(context, control.pause(context.pathParam("name"))), Access.ADMIN);
        routes.post(
                ALL + "{name}/resume",
                context -> done(context, control.resume(context.pathParam("name"))),
                Access.ADMIN);
    }

    private static void done(Context context, ProviderStatus provider) {
        Answers.done(context, "The provider " + provider.name() + " is " + provider.state() + ".", Address.AGENTS);
    }

    static @Nullable DomContent card(List<ProviderStatus> providers, boolean admin) {
        return providers.isEmpty()
                ? null
                : Parts.card(
                        "Providers",
                        Parts.muted("They start agents when work waits"),
                        new Table<ProviderStatus>(provider -> "provider-" + provider.name())
                                .column("Provider", ProviderStatus::name)
                                .column("Kind", ProviderStatus::kind)
                                .minor()
                                .column("State", provider -> Parts.state(provider.state()))
                                .column(
                                        "Machines",
                                        provider -> Parts.meter(
                                                provider.allocations().size(),
                                                provider.max(),
                                                provider.allocations().size() + " / " + provider.max()))
                                .wide(
                                        "Notes",
                                        provider -> span(Parts.clipped(notes(provider)))
                                                .withClass("muted"))
                                .minor()
                                .actions(ProvidersView::action)
                                .onlyIf(admin)
                                .of(providers),
                        each(providers.stream().map(ProvidersView::failure)));
    }

    /** Resuming also ends the wait after failed starts. */
    private static DomContent action(ProviderStatus provider) {
        String address = ALL + Address.encode(provider.name());
        DomContent pause = Controls.action(address + "/pause", "Pause");
        return div(switch (provider.state()) {
                    case READY -> pause;
                    case FAILING -> each(Controls.action(address + "/resume", "Try now"), pause);
                    case PAUSED -> Controls.action(address + "/resume", "Resume");
                    case REMOVING -> text("");
                })
                .withClass("actions");
    }

    private static String notes(ProviderStatus provider) {
        return Stream.concat(
                        Stream.of(Allocation.State.values())
                                .filter(state -> provider.count(state) > 0)
                                .map(state -> provider.count(state) + " " + state),
                        provider.allocations().stream()
                                .filter(Allocation::coming)
                                .map(Allocation::note)
                                .filter(Objects::nonNull)
                                .distinct())
                .collect(Collectors.joining(", "));
    }

    private static @Nullable DomContent failure(ProviderStatus provider) {
        ProviderStatus.Failure failure = provider.failure();
        if (failure == null) {
            return null;
        }
        return footer(
                        p(
                                strong(provider.name() + ": " + Words.some(failure.count(), "failed start") + ". ")
                                        .withClass("bad"),
                                text(Words.shorten(failure.message(), 400)),
                                iff(
                                        provider.state() == ProviderStatus.State.FAILING
                                                && failure.retryAtMillis() > System.currentTimeMillis(),
                                        each(
                                                text(" The next try is "),
                                                Parts.ago(failure.retryAtMillis()),
                                                text(".")))),
                        failure.output() == null || failure.output().isBlank()
                                ? null
                                : pre(failure.output()).withClass("command"))
                .withId("failure-" + provider.name());
    }
}
