import dev.dunlin.api.IndexRanges;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.core.Event;
import dev.dunlin.core.Pool;
import dev.dunlin.core.PoolSetup;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.core.policy.Policies;
import dev.dunlin.core.projection.Proposal;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.Resources;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * What a projection, a quote and a review of promises cost the core: 1,000 agents of 8 CPUs, 100,000 jobs of 8 users in
 * 40 shapes, and an array of ten million tasks.
 *
 * <p>Usage: java -cp "target/$(head -1 target/current)/lib/*" bench/Projecting.java
 */
public final class Projecting {
    private static final int JOBS = 100_000;
    private static final IndexRanges ARRAY = IndexRanges.parse("1-10000000");
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private final Pool pool = new Pool(PoolSetup.simulated(Policies.builtIn()));
    private long now = 1;

    private Projecting() {}

    public static void main(String[] args) {
        new Projecting().run();
    }

    private static JobTerms terms(int number) {
        return JobTerms.of(JobSpec.command("work")
                .options(Options.builder()
                        .user("user" + number % 8)
                        .estimate(Duration.ofMinutes(20 + 7L * (number % 5)))
                        .build()));
    }

    private void run() {
        for (int i = 0; i < 1000; i++) {
            AgentProfile profile =
                    new AgentProfile("agent" + i, "simulated", Resources.of(8, 0, Map.of()), 0, 0, null, null, null);
            pool.handle(new Event.AgentJoined(new FromAgent.Hello(profile, Map.of(), List.of())), now);
        }
        for (int job = 1; job <= JOBS; job++) {
            pool.handle(new Event.Submitted(job, terms(job), IndexRanges.parse("1"), 0), now);
        }
        pool.handle(new Event.Submitted(JOBS + 1, terms(0), ARRAY, 0), now);
        pool.decide(now);
        measure("projection", () -> pool.projector().project(JOBS + 1, now).finish() != null);
        measure("quote", () -> {
            Proposal proposal = new Proposal();
            proposal.add(Proposal.ID, terms(1), ARRAY, 0, null, now);
            return pool.projector().quote(proposal, 0, now).earliestDeadlineMillis() != null;
        });
        pool.handle(new Event.Promised(JOBS + 1, Duration.ofDays(60).toMillis()), now);
        measure("round with a review", () -> pool.decide(now).notices().isEmpty());
    }

    /** A minute passes before each call, so that no answer comes from a cache. */
    private void measure(String what, Supplier<Boolean> call) {
        long[] millis = new long[7];
        for (int i = 0; i < millis.length; i++) {
            now += 60_000;
            long began = THREADS.getCurrentThreadCpuTime();
            if (!call.get()) {
                throw new AssertionError("the " + what + " has no answer");
            }
            millis[i] = (THREADS.getCurrentThreadCpuTime() - began) / 1_000_000;
        }
        long first = millis[0];
        Arrays.sort(millis);
        System.out.printf("%-20s first %d ms, median %d ms of CPU%n", what, first, millis[millis.length / 2]);
    }
}
