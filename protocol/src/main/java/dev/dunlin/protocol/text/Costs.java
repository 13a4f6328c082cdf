package dev.dunlin.protocol.text;

import dev.dunlin.api.Credits;
import dev.dunlin.api.Prices;
import dev.dunlin.api.Reputation;
import dev.dunlin.api.Spending;
import dev.dunlin.api.Tender;
import dev.dunlin.api.Units;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prices, awards and spending as they are shown. */
public final class Costs {
    private Costs() {}

    /** By what is paid for, in order. */
    public static Map<String, Credits> rows(Prices prices) {
        Map<String, Credits> rows = new LinkedHashMap<>();
        rows.put("a CPU for an hour", prices.cpuHour());
        rows.put("1G for an hour", prices.memoryHour());
        prices.resourceHour().forEach((name, price) -> rows.put(name + "=1 for an hour", price));
        rows.put("an attempt", prices.attempt());
        return rows;
    }

    /** By label, in order: those of Award, Cost and Budget that apply. */
    public static Map<String, String> rows(Spending spending) {
        Map<String, String> rows = new LinkedHashMap<>();
        if (!spending.award().isEmpty()) {
            rows.put(
                    "Award",
                    lots(spending.award()) + (spending.lapse() == null ? "" : ". It has lapsed: " + spending.lapse()));
        }
        if (spending.budget() != null || !spending.entries().isEmpty()) {
            rows.put(
                    "Cost",
                    spending.spent() + (spending.budget() == null ? "" : " of " + spending.budget()) + " credits"
                            + (spending.budget() == null || spending.reserved().equals(Credits.ZERO)
                                    ? ""
                                    : ", and " + spending.reserved() + " reserved"));
        }
        if (spending.shortfall() != null) {
            rows.put("Budget", spending.shortfall());
        }
        return rows;
    }

    /** With its price and its finish. */
    public static String award(List<Tender.Lot> lots, long now) {
        Credits price = lots.stream().map(Tender.Lot::price).reduce(Credits.ZERO, Credits::plus);
        long finish = 0;
        for (Tender.Lot lot : lots) {
            finish = Math.max(finish, lot.finishMillis() == null ? Long.MAX_VALUE : lot.finishMillis());
        }
        return lots(lots)
                + (price.equals(Credits.ZERO)
                        ? ", for nothing"
                        : finish == Long.MAX_VALUE ? "" : ", for about " + price + " credits")
                + (finish == Long.MAX_VALUE ? "." : ", to finish in " + Outlooks.wait(finish, now) + ".");
    }

    private static String lots(List<Tender.Lot> lots) {
        return lots.stream()
                .map(lot -> Words.tasks(lot.tasks()) + " to " + pool(lot.pool(), lot.home()))
                .collect(Collectors.joining(", "));
    }

    public static String pool(String name, boolean home) {
        return !home ? name : name.isEmpty() ? "this pool" : name + " (home)";
    }

    public static @Nullable String trust(@Nullable Reputation trust) {
        return trust == null
                ? null
                : Units.formatNumber(trust.score(), 2) + " (" + trust.kept() + " kept, " + trust.broken() + " broken)";
    }
}
