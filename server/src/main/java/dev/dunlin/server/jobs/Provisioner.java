package dev.dunlin.server.jobs;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Credential;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Role;
import dev.dunlin.api.Step;
import dev.dunlin.protocol.Products;
import dev.dunlin.protocol.Provisions;
import dev.dunlin.protocol.StepIds;
import dev.dunlin.protocol.Users;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.access.TaskTokens;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.engine.Round;
import dev.dunlin.store.History;
import dev.dunlin.store.StepStore;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Puts together what attempts are given. The engine's turn is taken only to learn which tasks to read. */
public final class Provisioner {
    /** The tasks of one step that an attempt waits for. */
    private record Span(int firstTask, int count, boolean yields) {}

    private record Needs(Map<String, Span> spans, byte @Nullable [] checkpoint, boolean open, long cursor) {}

    private final Engine engine;
    private final Yields yields;
    private final TaskTokens tokens;

    public Provisioner(Engine engine, History history, TaskTokens tokens) {
        this.engine = engine;
        this.tokens = tokens;
        yields = new Yields(history);
    }

    public Provisions provide(Caller caller, Provisions.Request request) {
        Optional<Needs> needs = engine.query(round -> {
            JobSpec definition = held(round, caller, request);
            return Users.isGuest(definition) ? Optional.empty() : Optional.of(needs(round, definition, request));
        });
        return needs.map(own -> provide(request, own))
                .orElseGet(() -> engine.guestsHomes().provide(request));
    }

    /** For an attempt that a lender is known to hold. */
    public Provisions provide(Provisions.Request request) {
        return provide(
                request, engine.query(round -> needs(round, round.inputs().definition(request.part()), request)));
    }

    private Provisions provide(Provisions.Request request, Needs needs) {
        Map<String, List<Provisions.Source>> steps = new LinkedHashMap<>();
        needs.spans().forEach((name, span) -> steps.put(name, read(StepIds.job(request.part()), span, needs.cursor())));
        return new Provisions(
                steps,
                needs.checkpoint(),
                needs.open() ? tokens.issue(new Caller.Task(request.part(), request.task(), request.attempt())) : null);
    }

    private List<Provisions.Source> read(long job, Span span, long cursor) {
        List<Provisions.Source> sources = new ArrayList<>();
        if (span.yields()) {
            yields.each(job, span.firstTask(), span.count(), cursor, sources::add);
        } else {
            IntStream.range(0, span.count())
                    .forEach(i -> sources.add(new Provisions.Source(span.firstTask() + i, Products.NONE)));
        }
        return sources;
    }

    private static Needs needs(Round round, JobSpec definition, Provisions.Request request) {
        Step step = definition.step();
        Set<String> whole = step == null ? Set.of() : Set.copyOf(step.after());
        Set<String> paired = step == null ? Set.of() : Set.copyOf(step.afterEach());
        int position = step == null ? 0 : request.task() - step.firstTask();
        Map<String, Span> spans = new LinkedHashMap<>();
        for (String name : request.steps()) {
            if (!whole.contains(name) && !paired.contains(name)) {
                throw badInput("The task does not wait for a step '" + name + "'.");
            }
            StepStore.Row source = round.store()
                    .steps()
                    .named(StepIds.job(request.part()), name)
                    .orElseThrow();
            boolean yields = Products.yieldedBy(round.inputs().definition(source.id()));
            spans.put(
                    name,
                    paired.contains(name)
                            ? new Span(source.firstTask() + position, 1, yields)
                            : new Span(source.firstTask(), source.tasks(), yields));
        }
        byte[] checkpoint = round.store()
                .notes()
                .checkpoint(StepIds.job(request.part()), request.task())
                .orElse(null);
        return new Needs(
                spans, checkpoint, definition.options().open(), round.store().cursor());
    }

    /** The definition of an attempt that the calling agent holds. */
    public static JobSpec held(Round round, Caller caller, Provisions.Request request) {
        if ((caller.is(Credential.Kind.HOME) || caller.credential().label().equals(request.agent()))
                && round.pool()
                        .rank(request.agent(), request.part(), request.task(), request.attempt())
                        .isPresent()) {
            JobSpec definition = round.inputs().definition(request.part());
            // A name may have had another holder, whose tasks this credential was never given.
            if (caller.role() == Role.ADMIN
                    || caller.user().equals(definition.options().user())) {
                return definition;
            }
        }
        throw DunlinException.notAllowed("The agent does not hold that attempt.");
    }
}
