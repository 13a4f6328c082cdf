package dev.dunlin.server.providers;

import dev.dunlin.api.Allocation;
import dev.dunlin.api.DunlinException;
import dev.dunlin.core.supply.Supplies;
import dev.dunlin.core.supply.Supply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives one provider's machines back. An allocation stays in the store until that has succeeded, however long it takes. */
final class Releases {
    private static final Logger LOG = LoggerFactory.getLogger(Releases.class);

    private record Setback(int failures, long dueAtNanos) {}

    private final String name;
    private final Provider provider;
    private final Keeper.Tools tools;
    private final Set<String> underWay = ConcurrentHashMap.newKeySet();
    private final Map<String, Setback> setbacks = new ConcurrentHashMap<>();

    Releases(String name, Provider provider, Keeper.Tools tools) {
        this.name = name;
        this.provider = provider;
        this.tools = tools;
    }

    boolean due(Allocation allocation) {
        Setback last = setbacks.get(allocation.name());
        return !underWay.contains(allocation.name()) && (last == null || System.nanoTime() - last.dueAtNanos() >= 0);
    }

    void begin(Supply supply, Set<String> names) {
        setbacks.keySet().removeIf(old -> supply.allocation(old).isEmpty());
        for (Allocation allocation : supply.allocations()) {
            if (names.contains(allocation.name())) {
                Site site = Site.of(supply, allocation, tools.home());
                underWay.add(site.name());
                Thread.ofVirtual().name("dunlin-release").start(() -> {
                    try {
                        release(allocation, site);
                    } catch (DunlinException e) {
                        // This server is no longer active. The next one finds the allocation, and stops it again.
                    } finally {
                        underWay.remove(site.name());
                    }
                });
            }
        }
    }

    private void release(Allocation allocation, Site site) {
        try {
            provider.stop(site);
            LOG.info("The provider {} has released {}. {}", name, site.name(), allocation.note());
            shelve(site.log(), name + (allocation.used() ? ".last.log" : ".unused.log"));
            store(supply -> supply.without(site.name()));
        } catch (Provider.Trouble e) {
            Setback last = setbacks.get(site.name());
            int failures = last == null ? 1 : last.failures() + 1;
            long pauseNanos = TimeUnit.MILLISECONDS.toNanos(Supplies.pauseMillis(failures));
            setbacks.put(site.name(), new Setback(failures, System.nanoTime() + pauseNanos));
            String note = e.getMessage() + " It is tried again.";
            LOG.warn("The provider {} cannot release {}. {} See {}", name, site.name(), note, site.log());
            store(supply -> supply.changing(site.name(), old -> old.in(old.state(), old.sinceMillis(), note)));
        }
    }

    /** Only the latest logs of machines that are gone are kept. */
    private static void shelve(Path log, String as) {
        try {
            Files.move(log, log.resolveSibling(as), StandardCopyOption.ATOMIC_MOVE);
        } catch (NoSuchFileException e) {
            // It is with the server that started the machine.
        } catch (IOException e) {
            LOG.warn("Cannot put away {}", log, e);
        }
    }

    private void store(UnaryOperator<Supply> change) {
        tools.engine().change(0, round -> {
            round.pool().supplies().find(name).map(change).ifPresent(round::save);
            return true;
        });
    }
}
