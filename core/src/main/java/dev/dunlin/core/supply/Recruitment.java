package dev.dunlin.core.supply;

import dev.dunlin.api.Options;
import dev.dunlin.api.Prices;
import dev.dunlin.api.Tariff;
import dev.dunlin.core.dispatch.Dispatcher;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Share;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.matching.Matchmaker;
import dev.dunlin.core.matching.Prospect;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.queue.Line;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.Hours;
import dev.dunlin.protocol.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The waiting work that an agent could expect here in its next working hour, beside the pool's other agents. */
public final class Recruitment {
    private static final long HOUR_MILLIS = 3_600_000;
    private static final long UNKNOWN_MILLIS = 60_000;

    /** Bounds the time that it takes of the engine. */
    private static final int MOST_JOBS = 1000;

    /**
     * @param tasks that wait
     * @param attempts how many of them would fall to the agent
     * @param taskMillis the sum of the times of those
     */
    public record Work(Resources needs, long tasks, double attempts, double taskMillis) {
        public double credits(Prices prices) {
            Options.Builder task = Options.builder().cpus(needs.cpus()).memoryBytes(needs.memoryBytes());
            needs.named().forEach(task::resource);
            Tariff tariff = prices.of(task.build());
            return (tariff.hour().millionths() * taskMillis / HOUR_MILLIS
                            + tariff.attempt().millionths() * attempts)
                    / 1e6;
        }
    }

    private Recruitment() {}

    /** @param member the same agent, if it is in this pool now */
    static List<Work> of(
            AgentProfile profile,
            Map<String, Object> facts,
            @Nullable Agent member,
            Matchmaker matchmaker,
            Dispatcher dispatcher,
            long now) {
        long shift = profile.hours()
                .intervals(now)
                .findFirst()
                .map(Hours.Interval::millis)
                .orElse(0L);
        if (dispatcher.paused() || (member != null && member.order() != null)) {
            return List.of();
        }
        Prospect prospect = new Prospect(matchmaker, profile, facts, Set.of());
        List<Work> found = new ArrayList<>();
        double freeMillis = (double) Math.min(shift, HOUR_MILLIS);
        int jobs = 0;
        for (Line line : dispatcher
                .lines()
                .downTo(Double.NEGATIVE_INFINITY)
                .limit(MOST_JOBS)
                .toList()) {
            Shape shape = line.shape();
            if (freeMillis <= 0 || jobs >= MOST_JOBS) {
                break;
            }
            if (line.expectedMillis() > shift || prospect.lack(shape).isPresent()) {
                continue;
            }
            List<Job> waiting = line.jobs().limit(MOST_JOBS - jobs).toList();
            jobs += waiting.size();
            long tasks = waiting.stream().mapToLong(dispatcher::wanted).sum();
            int slots = profile.resources().roomFor(shape.needs());
            long rivals = Math.max(0, shape.room() - (member != null && member.serves(shape) ? slots : 0));
            // It must be worth the same whether the agent is here or not, so its own slots count as free.
            long own = member == null
                    ? 0
                    : member.shares().stream().mapToInt(Share::slots).sum();
            double usable = Math.min(slots, line.account().room() + (double) own);
            long predicted = line.prediction().medianMillis();
            double each = (double)
                    (predicted > 0 ? predicted : line.expectedMillis() > 0 ? line.expectedMillis() : UNKNOWN_MILLIS);
            double millis = Math.min(tasks * each * slots / (double) (slots + rivals), freeMillis * usable);
            if (millis > 0) {
                found.add(new Work(shape.task().needs(), tasks, millis / each, millis));
                freeMillis -= millis / slots;
            }
        }
        return found;
    }
}
