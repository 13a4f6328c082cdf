package dev.dunlin.api;

import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which jobs to list, and in which order. Start from {@link #NEWEST}.
 *
 * @param states none for any
 * @param name a part of the name. The case of ASCII letters does not count.
 */
public record JobQuery(
        Set<JobState> states,
        @Nullable String user,
        @Nullable String name,
        Sort sort,
        boolean descending) {
    public static final JobQuery NEWEST = new JobQuery(Set.of(), null, null, Sort.ID, true);

    public enum Sort {
        ID,
        NAME,
        USER,
        PRIORITY,
        /** From submission to the end, or until now. */
        DURATION;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public JobQuery {
        states = Set.copyOf(states);
        if (user != null) {
            Options.checkUser(user);
        }
        if (name != null) {
            JobSpec.checkText("The name", name);
        }
    }

    public JobQuery in(JobState... chosen) {
        return new JobQuery(Set.of(chosen), user, name, sort, descending);
    }

    public JobQuery of(String owner) {
        return new JobQuery(states, owner, name, sort, descending);
    }

    public JobQuery named(String part) {
        return new JobQuery(states, user, part, sort, descending);
    }

    public JobQuery by(Sort key, boolean highestFirst) {
        return new JobQuery(states, user, name, key, highestFirst);
    }
}
