package dev.dunlin.server.links;

import dev.dunlin.api.Prices;
import dev.dunlin.core.supply.Recruitment;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.PoolOffer;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.engine.Engine;
import java.util.List;

/** Tells an agent that knows several pools what this one offers. */
public final class Recruiter {
    private final Engine engine;

    public Recruiter(Engine engine) {
        this.engine = engine;
    }

    /** It counts only the work that the agent's credential would let it run. */
    public PoolOffer offer(Caller caller, PoolOffer.Request request) {
        FromAgent.Hello hello =
                new AgentIdentity(caller).vouch(new FromAgent.Hello(request.profile(), request.facts(), List.of()));
        return engine.query(round -> {
            List<Recruitment.Work> all = round.pool().supplies().workFor(hello.profile(), hello.facts(), round.now());
            Prices prices = round.store().settings().prices();
            return new PoolOffer(
                    all.stream().mapToLong(Recruitment.Work::tasks).sum(),
                    all.stream()
                            .mapToDouble(work -> work.needs().cpus() * work.taskMillis() / 1000)
                            .sum(),
                    all.stream().mapToDouble(work -> work.credits(prices)).sum());
        });
    }
}
