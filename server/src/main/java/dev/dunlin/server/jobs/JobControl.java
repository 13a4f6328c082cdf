package dev.dunlin.server.jobs;

import static dev.dunlin.api.DunlinException.badInput;
import static dev.dunlin.api.DunlinException.notAllowed;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Accepted;
import dev.dunlin.api.Affected;
import dev.dunlin.api.Credential;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.IndexRanges;
import dev.dunlin.api.JavaCode;
import dev.dunlin.api.JobChange;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.JobStatus;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Options;
import dev.dunlin.api.TaskState;
import dev.dunlin.core.Event;
import dev.dunlin.core.JobListing;
import dev.dunlin.core.JobView;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.expression.Expression;
import dev.dunlin.protocol.FromClient;
import dev.dunlin.protocol.ShellSyntax;
import dev.dunlin.protocol.Submissions;
import dev.dunlin.protocol.Sweep;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.access.Uploads;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.engine.Round;
import dev.dunlin.store.BlobStore;
import dev.dunlin.store.InputChunk;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Submits, extends, cancels and retries jobs. Whatever takes time is done before taking the engine's turn. */
public final class JobControl {

    private final Engine engine;
    private final BlobStore blobs;
    private final Uploads uploads;

    public JobControl(Engine engine, BlobStore blobs, Uploads uploads) {
        this.blobs = blobs;
        this.engine = engine;
        this.uploads = uploads;
    }

    /** @param givenKey a submission with a key that the caller has used before gets the first one's job */
    public Accepted submit(Caller caller, JobSpec given, @Nullable String givenKey) {
        String user = requireNonNullElse(given.options().user(), caller.user());
        caller.checkActsFor(user);
        if (given.embedded() && !caller.is(Credential.Kind.HOME)) {
            throw notAllowed("Only the server's owner may submit an embedded job.");
        }
        String requestKey = givenKey == null ? null : caller.user() + ":" + givenKey;
        JobSpec spec = given.options(given.options().toBuilder().user(user).build());
        Submissions.check(spec);
        checkExpressions(spec.options());
        long blobRemovals = blobs.removals();
        checkClassPath(spec.java(), hash -> uploads.has(caller, hash));
        if (spec.java() != null && !user.equals(caller.user())) {
            uploads.grant(user, spec.java().classPath());
        }
        Sweep sweep = new Sweep(spec);
        IndexRanges tasks = sweep.tasks();
        List<byte[]> inputs = sweep.inputs();
        int inputBytes = usualBytes(inputs);
        List<InputChunk> chunks = InputChunk.split(1, inputs);
        JobTerms terms = JobTerms.of(spec);
        String name = name(spec);
        return engine.change((long) inputBytes * inputs.size(), round -> {
            Optional<Long> known =
                    requestKey == null ? Optional.empty() : round.store().jobWithKey(requestKey);
            long job = known.orElseGet(() -> {
                round.checkOpen();
                if (blobs.removals() != blobRemovals) {
                    checkClassPath(spec.java(), blobs::has);
                }
                long id = round.store().addJob(requestKey, name, spec.definition(), round.now());
                round.inputs().add(id, chunks);
                round.handle(new Event.Submitted(id, terms, tasks, inputBytes));
                return id;
            });
            return new Accepted(job, round.pool().warnings(job, round.now()));
        });
    }

    private static void checkExpressions(Options options) {
        options.require().forEach(requirement -> Expression.checkCondition("The requirement", requirement));
        if (options.prefer() != null) {
            Expression.checkPreference("The preference", options.prefer());
        }
    }

    private static void checkClassPath(@Nullable JavaCode code, Predicate<String> usable) {
        for (String hash : code == null ? List.<String>of() : code.classPath()) {
            if (!usable.test(hash)) {
                throw badInput("The class path entry " + hash + " has not been uploaded.");
            }
        }
    }

    private static String name(JobSpec spec) {
        String name = spec.options().name();
        if (name != null) {
            return name;
        }
        name = spec.java() != null
                ? "java"
                : spec.shell() ? String.join(" ", spec.command()) : ShellSyntax.display(spec.command());
        return name.codePointCount(0, name.length()) <= Limits.NAME_CHARS
                ? name
                : name.substring(0, name.offsetByCodePoints(0, Limits.NAME_CHARS - 1)) + "…";
    }

    private static int usualBytes(List<byte[]> inputs) {
        long total = 0;
        for (byte[] input : inputs) {
            Limits.checkBytes("A task's input", input.length, Limits.INPUT_BYTES);
            total += input.length;
        }
        return (int) (total / Math.max(inputs.size(), 1));
    }

    /** Those who watch the job learn of success from its counts. */
    public void append(Caller caller, FromClient.Append append, long frameBytes, Consumer<DunlinException> refused) {
        engine.post(frameBytes, round -> append(round, caller, append), refused);
    }

    private static void append(Round round, Caller caller, FromClient.Append append) {
        long job = append.job();
        JobView view = round.view(job);
        caller.checkOwns(job, view.job().terms().task().user());
        long next = view.counts().total() + 1;
        if (!view.job().terms().appendable() || append.firstTask() < 1 || append.firstTask() > next) {
            throw badInput("Job " + job + " cannot take task " + append.firstTask() + ".");
        }
        int known = (int) Math.min(next - append.firstTask(), append.inputs().size());
        List<byte[]> fresh = append.inputs().subList(known, append.inputs().size());
        Limits.checkTasks("Job " + job, next - 1 + fresh.size(), Limits.TASKS_PER_JOB);
        int inputBytes = usualBytes(fresh);
        if (!fresh.isEmpty()) {
            round.checkOpen();
            round.reopen(job);
            round.inputs().add(job, InputChunk.split((int) next, fresh));
            round.handle(new Event.Appended(job, (int) next, fresh.size(), inputBytes));
        }
    }

    /** A job that has finished can be changed too, for a retry. */
    public JobStatus update(long job, JobChange change) {
        return engine.change(0, round -> {
            JobSpec old = round.definition(round.row(job).id());
            JobSpec changed = old.options(change.applyTo(old.options()));

            round.reopen(job);
            round.inputs().redefine(job, changed);
            round.handle(new Event.Updated(job, JobTerms.of(changed)));
            return round.status(round.row(job));
        });
    }

    public Affected cancel(long job, @Nullable Integer task) {
        return engine.change(0, round -> {
            long count = count(round.listing(job), task, state -> !state.ended());
            if (count > 0) {
                round.handle(new Event.Cancelled(job, task));
            }
            return new Affected(count, round.store().cursor());
        });
    }

    public Affected retry(long job, @Nullable Integer task) {
        return engine.change(0, round -> {
            long count = count(round.listing(job), task, state -> state.ended() && state != TaskState.SUCCEEDED);
            if (count > 0) {
                round.reopen(job);
                round.handle(new Event.Retried(job, task));
            }
            return new Affected(count, round.store().cursor());
        });
    }

    private static long count(JobListing view, @Nullable Integer task, Predicate<TaskState> affected) {
        if (task != null) {
            return affected.test(view.task(task).state()) ? 1 : 0;
        }
        return Stream.of(TaskState.values())
                .filter(affected)
                .mapToLong(view.counts()::of)
                .sum();
    }
}
