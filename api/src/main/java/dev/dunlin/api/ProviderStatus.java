package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * @param failure the latest failed start, until a machine that was started after it has been given a task
 * @param spec null unless an administrator asks
 */
public record ProviderStatus(
        String name,
        ProviderSpec.Kind kind,
        State state,
        int max,
        List<Allocation> allocations,
        @Nullable Failure failure,
        @Nullable ProviderSpec spec) {

    public enum State {
        READY,
        /** A start has failed, and no machine has been of use since. It keeps trying while work waits. */
        FAILING,
        /** It starts nothing, and releases each machine as soon as that is idle. */
        PAUSED,
        /** It goes once its machines are released. */
        REMOVING;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * @param count how many tries in a row have failed
     * @param allocation the name of the one that failed last
     * @param output the end of its log; null unless an administrator asks
     */
    public record Failure(
            int count,
            long atMillis,
            long retryAtMillis,
            String allocation,
            String message,
            @Nullable String output) {
        public Failure withOutput(@Nullable String text) {
            return new Failure(count, atMillis, retryAtMillis, allocation, message, text);
        }
    }

    public long count(Allocation.State wanted) {
        return allocations.stream().filter(each -> each.state() == wanted).count();
    }
}
