package dev.dunlin.core.supply;

import dev.dunlin.api.Allocation;
import dev.dunlin.api.ProviderSpec;
import dev.dunlin.api.ProviderStatus;
import dev.dunlin.protocol.Resources;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is stored of one provider.
 *
 * @param owner the user who defined it, and owns its agents
 * @param seen what its latest agent turned out to be; null before the first
 */
public record Supply(
        String name,
        ProviderSpec spec,
        String owner,
        Mode mode,
        List<Allocation> allocations,
        ProviderStatus.@Nullable Failure failure,
        @Nullable Seen seen) {

    public enum Mode {
        ON,
        PAUSED,
        REMOVED
    }

    public record Seen(Resources resources, Map<String, Object> facts) {}

    public static Supply of(String name, ProviderSpec spec, String owner) {
        return new Supply(name, spec, owner, Mode.ON, List.of(), null, null);
    }

    public Supply with(Mode next) {
        return new Supply(name, spec, owner, next, allocations, failure, seen);
    }

    public Supply with(List<Allocation> next) {
        return new Supply(name, spec, owner, mode, next, failure, seen);
    }

    public Supply withFailure(ProviderStatus.@Nullable Failure next) {
        return new Supply(name, spec, owner, mode, allocations, next, seen);
    }

    Supply with(Seen next) {
        return new Supply(name, spec, owner, mode, allocations, failure, next);
    }

    public Supply plus(Allocation added) {
        return with(Stream.concat(allocations.stream(), Stream.of(added)).toList());
    }

    public Supply without(String allocation) {
        return with(allocations.stream()
                .filter(each -> !each.name().equals(allocation))
                .toList());
    }

    public Supply changing(String allocation, UnaryOperator<Allocation> change) {
        return with(allocations.stream()
                .map(each -> each.name().equals(allocation) ? change.apply(each) : each)
                .toList());
    }

    public Optional<Allocation> allocation(String wanted) {
        return allocations.stream().filter(each -> each.name().equals(wanted)).findFirst();
    }

    /** Those that no allocation has. */
    public List<String> freeHosts() {
        List<@Nullable String> taken =
                allocations.stream().<@Nullable String>map(Allocation::host).toList();
        return spec.hosts().stream().filter(host -> !taken.contains(host)).toList();
    }

    /** How many more it may ask for now. After a failure that is one at a time, until one has been of use. */
    public int room(long now) {
        if (mode != Mode.ON || (failure != null && now < failure.retryAtMillis())) {
            return 0;
        }
        int room = Math.max(0, spec.max() - allocations.size());
        if (failure == null) {
            return room;
        }
        long failedAt = failure.atMillis();
        return allocations.stream().anyMatch(each -> each.coming() && each.sinceMillis() > failedAt)
                ? 0
                : Math.min(1, room);
    }

    private ProviderStatus.State state() {
        return switch (mode) {
            case ON -> failure == null ? ProviderStatus.State.READY : ProviderStatus.State.FAILING;
            case PAUSED -> ProviderStatus.State.PAUSED;
            case REMOVED -> ProviderStatus.State.REMOVING;
        };
    }

    /** @param whole false leaves out its commands and their output, which may hold what is not for everyone */
    public ProviderStatus status(boolean whole) {
        return new ProviderStatus(
                name,
                spec.kind(),
                state(),
                spec.max(),
                allocations,
                whole || failure == null ? failure : failure.withOutput(null),
                whole ? spec : null);
    }
}
