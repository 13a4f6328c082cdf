package dev.dunlin.server.federation.forwarding;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Loan;
import dev.dunlin.server.engine.Round;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Several policies as one. */
final class LoanPolicies implements LoanPolicy {
    private final List<LoanPolicy> all = new CopyOnWriteArrayList<>();

    void add(LoanPolicy policy) {
        all.add(policy);
    }

    @Override
    public Reach reach(Round round, long part) {
        Reach reach = Reach.ANYWHERE;
        for (LoanPolicy policy : all) {
            reach = reach.and(policy.reach(round, part));
        }
        return reach;
    }

    @Override
    public long allowance(Round round, Loan loan, int held) {
        return all.stream()
                .mapToLong(policy -> policy.allowance(round, loan, held))
                .min()
                .orElse(Long.MAX_VALUE);
    }

    @Override
    public @Nullable String terms(Round round, Loan loan) {
        return first(policy -> policy.terms(round, loan));
    }

    @Override
    public @Nullable String refusal(Round round, Loan loan, JobSpec definition, @Nullable String terms) {
        return first(policy -> policy.refusal(round, loan, definition, terms));
    }

    @Override
    public @Nullable String granted(Round round, Loan loan, JobSpec definition, @Nullable String terms) {
        return first(policy -> policy.granted(round, loan, definition, terms));
    }

    @Override
    public void opened(Round round, Loan loan, @Nullable String answer) {
        all.forEach(policy -> policy.opened(round, loan, answer));
    }

    @Override
    public long queued(Round round, Loan loan) {
        return all.stream()
                .mapToLong(policy -> policy.queued(round, loan))
                .max()
                .orElse(0);
    }

    private @Nullable String first(Function<LoanPolicy, @Nullable String> question) {
        return all.stream().map(question).filter(Objects::nonNull).findFirst().orElse(null);
    }

    @Override
    public long accepted(Round round, Loan loan, List<Attempt> attempts) {
        return all.stream()
                .mapToLong(policy -> policy.accepted(round, loan, attempts))
                .sum();
    }

    @Override
    public void settled(Round round, Loan loan, Loan.Tally more) {
        all.forEach(policy -> policy.settled(round, loan, more));
    }

    @Override
    public void ended(Round round, Loan loan, @Nullable String fault) {
        all.forEach(policy -> policy.ended(round, loan, fault));
    }
}
