package dev.dunlin.client;

import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.AgentStatus;
import dev.dunlin.api.ComponentPlan;
import dev.dunlin.api.EventFilter;
import dev.dunlin.api.JobQuery;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.JobStatus;
import dev.dunlin.api.Learnt;
import dev.dunlin.api.Options;
import dev.dunlin.api.PoolEvent;
import dev.dunlin.api.Predicted;
import dev.dunlin.api.Quote;
import dev.dunlin.api.RemoteCallable;
import dev.dunlin.api.RemoteFunction;
import dev.dunlin.api.Tender;
import dev.dunlin.api.Token;
import dev.dunlin.api.Variation;
import dev.dunlin.api.task.TaskType;
import dev.dunlin.client.http.AccountsApi;
import dev.dunlin.protocol.wire.Endpoint;
import dev.dunlin.protocol.wire.Home;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a pool. It is safe to share between threads, and rides out a restart of the server.
 *
 * <pre>{@code
 * try (Dunlin dunlin = Dunlin.connect()) {
 *     CompletableFuture<String> one = dunlin.submit(() -> "hello");
 *     List<Long> squares = dunlin.map(numbers, n -> n * n).join();
 * }
 * }</pre>
 *
 * <p>The caller's classes travel with the tasks. If a task throws, its future fails with that same exception and its
 * remote stack trace. If it fails in another way, its future fails with a {@link TaskFailedException}.
 */
public final class Dunlin implements AutoCloseable {
    private final Session session;
    private final Options options;

    private Dunlin(Session session, Options options) {
        this.session = session;
        this.options = inThisDirectory(options);
    }

    /** Finds the server as the command line does: through {@code DUNLIN_SERVER}, or else {@code DUNLIN_HOME}. */
    public static Dunlin connect() {
        return connect(Home.fromEnvironment().path());
    }

    /** Like {@link #connect()}, with this folder in place of {@code DUNLIN_HOME}. */
    public static Dunlin connect(Path home) {
        return new Dunlin(new Session(new Home(home)::server), Options.DEFAULTS);
    }

    /** The pool's other servers, if it has any, are learned from this one. */
    public static Dunlin connect(URI server, String token) {
        return connect(List.of(server), token);
    }

    /** For a pool with several servers, any of which may be down. */
    public static Dunlin connect(List<URI> servers, String token) {
        Endpoint endpoint = Endpoint.parse(Endpoint.format(servers), token, false);
        return new Dunlin(new Session(() -> endpoint), Options.DEFAULTS);
    }

    /**
     * Lets results and exceptions hold more than the JDK's plain types and the caller's own classes. An agent can then make
     * this program run the code with which those classes read themselves. It holds for all views of this connection.
     *
     * @param patterns such as {@code com.example.Shape;org.example.**}
     */
    public Dunlin allowResults(String patterns) {
        session.filter().allow(patterns);
        return this;
    }

    /** Trades a password for a token, to connect with. It stays valid until it is revoked. */
    public static Token login(List<URI> servers, String user, String password) {
        return AccountsApi.at(Endpoint.parse(Endpoint.format(servers), "", false))
                .login(user, password);
    }

    /** The same connection, with these options for the Java code that is submitted through the result. */
    public Dunlin with(Options options) {
        return new Dunlin(session, options);
    }

    /**
     * Runs the code as one task. This returns without waiting for the server; the task is stored a moment later, and
     * by {@link #close} at the latest. Such tasks share a job.
     */
    public <T extends @Nullable Object> TaskFuture<T> submit(RemoteCallable<T> code) {
        return session.submit(code, options);
    }

    /** Runs a task for each element, and gives the results in order. This returns once the job is stored. */
    public <T extends @Nullable Object, R extends @Nullable Object> JobFuture<List<R>> map(
            Iterable<? extends T> elements, RemoteFunction<T, R> function) {
        return session.map(elements, function, options);
    }

    /** Runs a command, or a sweep of one, with the options in the spec. This returns once the job is stored. */
    public Job submit(JobSpec spec) {
        return new Job(session, session.submitJob(spec.changeOptions(Dunlin::inThisDirectory)));
    }

    /** When the job would finish, and which deadline it could have. Nothing is submitted. */
    public Quote quote(JobSpec spec) {
        return session.api().quote(spec.changeOptions(Dunlin::inThisDirectory));
    }

    /** In which pools the steps of a workflow would run, by the data that they declare. Nothing is submitted. */
    public ComponentPlan plan(JobSpec workflow) {
        return session.api().plan(workflow.changeOptions(Dunlin::inThisDirectory));
    }

    /** What this pool and others would charge for the job, when they would finish, and how it would be awarded. */
    public Tender tender(JobSpec spec) {
        return session.api().contracts().tender(spec.changeOptions(Dunlin::inThisDirectory));
    }

    /** A view for code that expects an executor. Shutting it down leaves this connection open. */
    public PoolExecutor executor() {
        return new PoolExecutor(session, options);
    }

    /** Attaches to a job by its id, whenever it was submitted. It must be the caller's, unless an administrator asks. */
    public Job job(long id) {
        return new Job(session, session.api().status(id).id());
    }

    /** The newest jobs, newest first. */
    public List<JobStatus> jobs(int limit) {
        return session.api().jobs(Long.MAX_VALUE, limit);
    }

    /** One page of the jobs that match. */
    public List<JobStatus> jobs(JobQuery query, int offset, int limit) {
        return session.api().jobs(query, Long.MAX_VALUE, offset, limit);
    }

    /** How long each of the job's tasks would run, going by your earlier ones. Nothing is submitted. */
    public Predicted predict(JobSpec spec, Variation variation) {
        return session.api().predictions().of(spec.changeOptions(Dunlin::inThisDirectory), variation);
    }

    /** The kinds of task that you have run. */
    public List<Learnt> learnt() {
        return session.api().predictions().kinds(null);
    }

    public List<AgentStatus> agents() {
        return session.api().agents();
    }

    /** Hands the listener each event from now on that meets the filter, in order. */
    public Listening listen(EventFilter filter, Consumer<PoolEvent> listener) {
        return listen(filter, PoolEvent.NOW, listener);
    }

    /** @param after an event's cursor, or {@link PoolEvent#START} */
    public Listening listen(EventFilter filter, String after, Consumer<PoolEvent> listener) {
        return session.own(Listening.start(session.api().events(), filter, after, listener));
    }

    public Webhooks webhooks() {
        return new Webhooks(session.api().webhooks());
    }

    /** The catalogue, for {@link JobSpec#type}: by name, and then from the lowest version. */
    public List<TaskType> types() {
        return session.api().types().list();
    }

    /** @param where CEL over an agent's facts, {@code agent.state} and {@code agent.owner} */
    public List<AgentStatus> agents(String where) {
        return session.api().agentControl().list(where);
    }

    public RemoteAgent agent(String name) {
        return new RemoteAgent(session.api().agentControl(), name);
    }

    public Administration administration() {
        return new Administration(session.api());
    }

    static Options inThisDirectory(Options options) {
        String directory = Path.of(requireNonNullElse(options.directory(), ""))
                .toAbsolutePath()
                .toString();
        return options.toBuilder().directory(directory).build();
    }

    /** Waits until all that was submitted is stored. Jobs go on running; futures that are still open fail. */
    @Override
    public void close() {
        session.close();
    }
}
