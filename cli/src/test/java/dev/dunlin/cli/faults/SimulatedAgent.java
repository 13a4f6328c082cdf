package dev.dunlin.cli.faults;

import dev.dunlin.agent.work.Lane;
import dev.dunlin.agent.work.Liaison;
import dev.dunlin.agent.work.Results;
import dev.dunlin.agent.work.Ticket;
import dev.dunlin.agent.work.Workload;
import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.Channel;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Output;
import dev.dunlin.api.TaskState;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.Restraint;
import dev.dunlin.protocol.ToAgent;
import dev.dunlin.protocol.wire.Frames;
import dev.dunlin.protocol.wire.Link;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** One process of an agent: the real liaison and workload, with a link, a disk and slots that are not real. */
final class SimulatedAgent implements Liaison.Effects {
    private static final long TICK_MILLIS = 40;

    /** What outlasts an agent's process. */
    static final class Host {
        final String name;
        final Resources resources;
        Results disk;
        long noRouteUntilMillis;

        Host(String name, Resources resources) {
            this.name = name;
            this.resources = resources;
        }

        void loseNewest(int records) {
            if (disk != null) {
                int kept = Math.max(0, disk.messages().size() - records);
                disk = new Results(disk.instance(), disk.messages().subList(0, kept));
            }
        }
    }

    final Host host;
    private final World world;
    private final Referee referee;
    private final Supplier<SimulatedServer> servers;
    private final World.Oscillator clock;
    private final Workload workload = new Workload();
    private final Liaison liaison;
    private final Map<Long, Behaviour> behaviours = new HashMap<>();
    private final List<Slot> slots = new ArrayList<>();
    private final Deque<FromAgent.Frame> unacknowledged = new ArrayDeque<>();
    private Wire wire;
    private long heardAtMillis;
    private long silenceMillis;
    private long pauseMillis = 20;
    private long runsUntilMillis;
    private long lateHellosUntilMillis;
    private boolean leaving;
    private boolean dead;

    SimulatedAgent(World world, Referee referee, Host host, Supplier<SimulatedServer> servers) {
        this.world = world;
        this.referee = referee;
        this.host = host;
        this.servers = servers;
        clock = world.new Oscillator();
        liaison = new Liaison(
                workload,
                () -> new AgentProfile(host.name, "i" + world.below(1 << 30), host.resources, 0, 0, null, null, null),
                host.disk,
                this,
                clock.nanos());
        later(0, this::dial);
        later(0, this::tick);
    }

    boolean dead() {
        return dead;
    }

    boolean settled() {
        return !dead && liaison.joined() && workload.idle() && workload.outbox().bytes() == 0;
    }

    /** Whether its attempts make progress now. */
    boolean running() {
        return world.now() < runsUntilMillis;
    }

    private void later(long millis, Runnable action) {
        world.after(millis, () -> {
            if (!dead) {
                action.run();
            }
        });
    }

    private void dial() {
        SimulatedServer server = servers.get();
        if (server.dead() || world.now() < host.noRouteUntilMillis) {
            redial();
            return;
        }
        Wire opened = new Wire(world);
        wire = opened;
        server.accept(opened);
        opened.down.deliverTo(this::receive, this::broken);
        heardAtMillis = world.now();
        silenceMillis = Link.SILENCE.toMillis();
        unacknowledged.clear();
        if (world.now() < lateHellosUntilMillis && world.oneIn(2)) {
            opened.up.stallUntil(world.now() + world.span());
            later(10, opened.up::hangUp);
        }
        liaison.opened(clock.nanos());
    }

    private void redial() {
        later(pauseMillis / 2 + world.below((int) pauseMillis / 2 + 1), this::dial);
        pauseMillis = Math.min(2 * pauseMillis, 1000);
    }

    private void broken() {
        if (!dead) {
            wire = null;
            liaison.broken();
            redial();
        }
    }

    private void receive(byte[] bytes) {
        if (dead) {
            return;
        }
        ToAgent.Frame frame = Frames.readToAgent(bytes);
        world.trace(() -> host.name + " hears " + frame.acknowledged() + Trace.of(frame.messages()));
        heardAtMillis = world.now();
        liaison.received(frame, clock.nanos());
        while (liaison.joined()
                && !unacknowledged.isEmpty()
                && unacknowledged.getFirst().sequence() <= frame.acknowledged()) {
            unacknowledged.removeFirst().messages().forEach(referee::acknowledged);
        }
    }

    private void tick() {
        if (wire != null && world.now() - heardAtMillis > silenceMillis) {
            wire.up.hangUp();
        }
        List.copyOf(slots).forEach(Slot::tend);
        if (leaving && workload.idle()) {
            leaving = false;
            liaison.sayGoodbye(clock.nanos());
            later(world.below(100), this::crash);
        }
        liaison.tick(clock.nanos());
        Liaison.Keep keep = liaison.takeUnkept();
        if (keep != null) {
            List<FromAgent> kept = new ArrayList<>(keep.replace() ? List.of() : host.disk.messages());
            kept.addAll(keep.results().messages());
            host.disk = new Results(keep.results().instance(), kept);
        }
        later(TICK_MILLIS, this::tick);
    }

    void cutLink() {
        if (wire != null) {
            wire.cut();
        }
    }

    void stall(long millis, boolean up, boolean down) {
        host.noRouteUntilMillis = Math.max(host.noRouteUntilMillis, world.now() + millis);
        if (wire != null) {
            wire.up.stallUntil(up ? world.now() + millis : 0);
            wire.down.stallUntil(down ? world.now() + millis : 0);
        }
    }

    /** For a while, links break at this end as they open, and still deliver their hello. */
    void delayHellos(long millis) {
        lateHellosUntilMillis = world.now() + millis;
        if (wire != null) {
            wire.up.hangUp();
        }
    }

    void leave() {
        leaving = true;
        liaison.leave();
    }

    /** Its attempts take a moment to die. */
    void crash() {
        if (dead) {
            return;
        }
        world.trace(() -> host.name + " ends");
        dead = true;
        runsUntilMillis = Math.min(runsUntilMillis, world.now() + world.below(300));
        if (world.oneIn(3)) {
            cutLink();
        } else if (wire != null) {
            wire.up.hangUp();
        }
    }

    @Override
    public void send(FromAgent.Frame frame) {
        world.trace(() -> host.name + " sends " + frame.sequence() + Trace.of(frame.messages()));
        if (frame.sequence() > 0) {
            unacknowledged.add(frame);
        }
        wire.up.send(Frames.write(frame));
    }

    @Override
    public void hangUp() {
        wire.up.hangUp();
    }

    @Override
    public void leaseUntil(long deadlineNanos) {
        boolean suspended = !running();
        runsUntilMillis = clock.trueMillis(deadlineNanos);
        if (suspended && running()) {
            slots.stream().filter(slot -> slot.run != null).forEach(slot -> referee.resumed(slot.run));
        }
    }

    @Override
    public void define(long job, JobSpec definition) {
        behaviours.put(job, Behaviour.of(definition));
    }

    @Override
    public void forget(long job) {
        behaviours.remove(job);
    }

    @Override
    public void fill(Lane lane) {
        fill(lane, behaviours.get(lane.job()));
    }

    private void fill(Lane lane, Behaviour behaviour) {
        while (workload.openSlot(lane)) {
            Slot slot = new Slot(lane, behaviour);
            slots.add(slot);
            later(world.below(2), slot::tend);
        }
    }

    @Override
    public void joined(AgentProfile profile, long heartbeatMillis) {
        silenceMillis = 2 * heartbeatMillis;
        pauseMillis = 20;
    }

    @Override
    public void turnedAway(String reason, boolean hopeless) {
        if (hopeless) {
            later(0, this::crash);
        }
    }

    @Override
    public void ordered(Restraint order) {}

    @Override
    public void wasReset() {
        unacknowledged.clear();
    }

    /** Takes tickets one at a time as for commands, or in batches as for Java tasks. */
    private final class Slot {
        private final Lane lane;
        private final Behaviour behaviour;
        private final Deque<Ticket> batch = new ArrayDeque<>();
        private Referee.Run run;
        private long endsAtMillis;

        Slot(Lane lane, Behaviour behaviour) {
            this.lane = lane;
            this.behaviour = behaviour;
        }

        void tend() {
            if (!slots.contains(this)) {
                return;
            }
            if (run != null) {
                Cause stop = batch.getFirst().stop();
                if (running() && world.now() >= endsAtMillis) {
                    end(behaviour.fails(run.task(), run.attempt()) ? Cause.EXIT : null);
                } else if (stop != null && (!running() || world.oneIn(3))) { // else its grace goes on
                    end(stop);
                }
            }
            if (run == null) {
                next();
            }
        }

        private void next() {
            if (batch.isEmpty()) {
                batch.addAll(workload.take(lane, behaviour.batch()));
            }
            Ticket ticket = batch.peekFirst();
            if (ticket == null) {
                slots.remove(this);
                workload.closeSlot(lane);
                liaison.flush(clock.nanos());
            } else if (ticket.stop() != null) {
                if (workload.putBack(lane, List.copyOf(batch))) {
                    liaison.flush(clock.nanos());
                }
                batch.clear();
                fill(lane, behaviour);
                next();
            } else if (running()) {
                start(ticket);
            }
        }

        private void start(Ticket ticket) {
            run = new Referee.Run(SimulatedAgent.this, lane.job(), ticket.task(), ticket.attempt(), behaviour);
            world.trace(() -> "starts " + run);
            referee.started(run);
            ticket.markStarted(world.now() + 1);
            if (behaviour.writes()) {
                workload.outbox()
                        .add(new FromAgent.Chunk(
                                lane.job(), run.task(), run.attempt(), Channel.STDOUT, 0, run.output()));
            }
            endsAtMillis = world.now() + behaviour.millis(run.task());
            later(endsAtMillis - world.now(), this::tend);
        }

        private void end(Cause cause) {
            Ticket ticket = batch.removeFirst();
            referee.ended(run, cause == null);
            Attempt attempt = new Attempt(
                    run.task(),
                    run.attempt(),
                    host.name,
                    cause == null ? TaskState.SUCCEEDED : TaskState.FAILED,
                    cause,
                    cause == null ? 0 : 1,
                    null,
                    ticket.startedAtMillis(),
                    (world.now() + 1 - ticket.startedAtMillis()) * 1000,
                    0,
                    null,
                    behaviour.writes() ? new Output(run.output().length, new byte[0], false) : Output.NONE,
                    Output.NONE,
                    Output.NONE);
            run = null;
            if (workload.ended(lane, List.of(attempt))) {
                liaison.flush(clock.nanos());
            }
        }
    }
}
