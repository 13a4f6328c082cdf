package dev.dunlin.cli.faults;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Limits;
import dev.dunlin.core.Decisions;
import dev.dunlin.core.Pool;
import dev.dunlin.core.PoolSetup;
import dev.dunlin.core.policy.Policies;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.engine.Round;
import dev.dunlin.server.engine.Seat;
import dev.dunlin.server.engine.SteadyClock;
import dev.dunlin.server.links.AgentLinks;
import dev.dunlin.server.links.Inlet;
import dev.dunlin.server.links.Outlet;
import dev.dunlin.server.links.Peers;
import dev.dunlin.store.Database;
import dev.dunlin.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** One process of the server, from its start to its crash: the real engine, links, core and store. */
final class SimulatedServer implements Seat, Engine.Listener {
    private static final Policies POLICIES = Policies.builtIn();
    private static final long EPOCH_MILLIS = 1_700_000_000_000L;

    private final World world;
    private final Referee referee;
    private final Database database;
    private final Engine engine;
    private final AgentLinks links;
    private final List<Wire> wires = new ArrayList<>();
    private Store store;
    private long skewMillis;
    private long stepAtMillis = Long.MAX_VALUE;
    private long frozenUntilMillis;
    private long failingUntilMillis;
    private boolean diesOfFailure;
    private boolean failureInjected;
    private boolean dead;

    SimulatedServer(World world, Referee referee, Database database, long leaseMillis, long skewMillis) {
        this.world = world;
        this.referee = referee;
        this.database = database;
        this.skewMillis = skewMillis;
        World.Oscillator oscillator = world.new Oscillator();
        long origin = oscillator.nanos();
        long startedAt = EPOCH_MILLIS + world.now();
        engine = new Engine(
                this,
                () -> new Pool(new PoolSetup(leaseMillis, true, true, POLICIES)),
                new SteadyClock(
                        oscillator::nanos,
                        () -> startedAt + (oscillator.nanos() - origin) / 1_000_000 + this.skewMillis));
        links = new AgentLinks(engine, new Peers(List::of, Limits.LINKS, Limits.LINKS_PER_USER));
        engine.listen(links, this);
        stepIn(0);
    }

    boolean dead() {
        return dead;
    }

    void stepClock(long millis) {
        skewMillis += millis;
    }

    void freeze(long millis) {
        frozenUntilMillis = world.now() + millis;
    }

    /** For so long any commit may fail, before or after it reaches the disk. */
    void failCommits(long millis, boolean fatally) {
        failingUntilMillis = world.now() + millis;
        diesOfFailure = fatally;
    }

    /** Its agents either hear of it at once, or lose what was on its way and find out later. */
    void crash() {
        if (!dead) {
            world.trace(() -> "the server crashes");
            dead = true;
            closeStore();
            boolean silently = world.oneIn(3);
            wires.forEach(silently ? Wire::cut : wire -> wire.down.hangUp());
        }
    }

    void closeStore() {
        if (store != null && engine.active()) {
            store.close();
        }
    }

    void accept(Wire wire) {
        wires.add(wire);
        Inlet inlet = links.open(new Outlet() {
            @Override
            public void tell(byte[] frame) {
                wire.down.send(frame);
            }

            @Override
            public void disconnect() {
                wire.down.hangUp();
            }
        });
        wire.up.deliverTo(frame -> request(() -> inlet.received(frame)), () -> request(inlet::closed));
    }

    /** The client hears only of success, and not always of that. */
    <T> void change(Function<Round, T> change, Consumer<T> stored) {
        request(() -> {
            var _ = engine.changeLater(0, change).thenAccept(result -> world.after(0, () -> stored.accept(result)));
        });
    }

    private void request(Runnable post) {
        if (!dead) {
            post.run();
            stepIn(world.below(3));
        }
    }

    private void stepIn(long millis) {
        long at = Math.max(world.now() + millis, frozenUntilMillis);
        if (at < stepAtMillis) {
            stepAtMillis = at;
            world.at(at, () -> {
                if (!dead && stepAtMillis == at) {
                    stepAtMillis = Long.MAX_VALUE;
                    stepIn(Math.clamp(engine.step(), 1, 1000));
                }
            });
        }
    }

    @Override
    public Store openStore() {
        store = new Store(database, 0);
        return store;
    }

    @Override
    public void confirm(Store committed) {
        mayFail("after");
    }

    @Override
    public void commit(Store written) {
        mayFail("before");
        Seat.super.commit(written);
    }

    private void mayFail(String when) {
        if (world.now() < failingUntilMillis && world.oneIn(6)) {
            world.trace(() -> "a commit fails " + when + " it reaches the disk");
            failureInjected = true;
            throw new DunlinException(DunlinException.Code.UNAVAILABLE, "The commit was made to fail.");
        }
    }

    @Override
    public void committed(Round round, Decisions decisions) {
        decisions.jobs().forEach(delta -> referee.told(delta.job(), delta.attempts()));
    }

    @Override
    public void failed() {
        if (!failureInjected) {
            engine.checkActive(); // throws what went wrong, which is a fault of the server's own
        }
        failureInjected = false;
        if (diesOfFailure) {
            crash();
        }
    }
}
