package dev.dunlin.core.supply;

import dev.dunlin.api.Allocation;
import dev.dunlin.api.ProviderStatus;
import dev.dunlin.api.Units;
import dev.dunlin.core.matching.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * For an explanation: what the providers will do for a job.
 *
 * @param promising whether they could bring enough agents for it
 * @param summary what those that could are doing
 * @param advice about them if it is promising, and otherwise why each is of no help
 */
public record Outlook(boolean promising, String summary, List<String> advice) {
    static Outlook of(List<Source> sources, Shape shape, long expectedMillis, long now) {
        List<Source> able = sources.stream()
                .filter(source -> source.serves(shape, expectedMillis))
                .toList();
        long agents = able.stream().mapToLong(Source::stillToCome).sum() + shape.agents();
        List<String> advice = new ArrayList<>();
        if (able.isEmpty() || (shape.task().nodes() > 1 && agents < shape.task().nodes())) {
            sources.forEach(
                    source -> advice.add("The provider '" + source.supply().name() + "' starts nothing for it: "
                            + whyNot(source, shape, expectedMillis) + "."));
            return new Outlook(false, "", advice);
        }
        List<String> sentences = new ArrayList<>();
        able.forEach(source -> sentences.add(doing(source.supply(), advice, now)));
        return new Outlook(true, String.join(" ", sentences), advice);
    }

    private static String whyNot(Source source, Shape shape, long expectedMillis) {
        return source.lack(shape, expectedMillis)
                .map(lack -> "its agents " + lack)
                .orElseGet(() -> switch (source.supply().mode()) {
                    case ON ->
                        "it may have only " + machines(source.supply().spec().max());
                    case PAUSED -> "it is paused";
                    case REMOVED -> "it is being removed";
                });
    }

    private static String doing(Supply supply, List<String> advice, long now) {
        String subject = "The provider '" + supply.name() + "' ";
        List<Allocation> coming =
                supply.allocations().stream().filter(Allocation::coming).toList();
        ProviderStatus.Failure failure = supply.failure();
        if (failure != null) {
            advice.add("An administrator sees the output of the failed start with 'dunlin providers " + supply.name()
                    + "'.");
            return subject + "has failed " + (failure.count() == 1 ? "once" : failure.count() + " times in a row")
                    + (now < failure.retryAtMillis()
                            ? ", and tries again in " + Units.formatMillis(failure.retryAtMillis() - now)
                            : ", and is trying again")
                    + ". " + failure.message();
        }
        if (!coming.isEmpty()) {
            return subject + "has asked for " + machines(coming.size()) + "."
                    + Optional.ofNullable(coming.getFirst().note())
                            .map(note -> " " + note)
                            .orElse("");
        }
        return subject
                + (supply.room(now) > 0
                        ? "starts machines for work that has waited "
                                + Units.formatMillis(supply.spec().waitMillis()) + "."
                        : "is at its cap of " + machines(supply.spec().max()) + ".");
    }

    private static String machines(int count) {
        return count + (count == 1 ? " machine" : " machines");
    }
}
