package dev.dunlin.protocol.text;

import dev.dunlin.api.Allowance;
import dev.dunlin.api.Lending;
import dev.dunlin.api.Units;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The terms with one pool in one direction, as the command line and the console show them. */
public record TermsLine(
        boolean lends,
        String pool,
        String users,
        String work,
        @Nullable String weight,
        @Nullable String limit) {
    public static List<TermsLine> of(Lending lending) {
        List<TermsLine> lines = new ArrayList<>();
        lending.lend().forEach((pool, terms) -> lines.add(of(pool, terms, terms.allowance())));
        lending.borrow().forEach((pool, terms) -> lines.add(of(pool, terms, null)));
        return lines;
    }

    private static TermsLine of(String pool, Lending.Terms terms, @Nullable Allowance allowance) {
        return new TermsLine(
                allowance != null,
                pool,
                list(terms.users()),
                list(terms.work()),
                allowance == null ? null : Units.formatNumber(allowance.weight(), 3),
                allowance == null || allowance.maxRunning() == 0 ? null : Words.count(allowance.maxRunning()));
    }

    public String direction() {
        return lends ? "lend to" : "borrow from";
    }

    public String poolInWords() {
        return pool.equals(Lending.ANY) ? "any pool" : pool;
    }

    private static String list(List<String> names) {
        return names.isEmpty() ? "(none)" : names.contains(Lending.ANY) ? "(all)" : String.join(", ", names);
    }
}
