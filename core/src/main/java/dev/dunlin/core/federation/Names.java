package dev.dunlin.core.federation;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** Some names, or all but some. */
public record Names(boolean allBut, Set<String> listed) {
    public static final Names ALL = new Names(true, Set.of());
    public static final Names NONE = new Names(false, Set.of());

    static final int MOST_ADVERTISED = 32;

    public Names {
        listed = Set.copyOf(listed);
    }

    public static Names of(Collection<String> names) {
        return new Names(false, Set.copyOf(names));
    }

    public boolean has(String name) {
        return allBut != listed.contains(name);
    }

    public boolean none() {
        return !allBut && listed.isEmpty();
    }

    public Names without(Collection<String> names) {
        return not().or(of(names)).not();
    }

    private Names not() {
        return new Names(!allBut, listed);
    }

    Names or(Names other) {
        if (equals(other)) {
            return this;
        }
        boolean rest = allBut || other.allBut;
        Set<String> exceptions = new HashSet<>(listed);
        exceptions.addAll(other.listed);
        exceptions.removeIf(name -> (has(name) || other.has(name)) == rest);
        return new Names(rest, exceptions);
    }

    boolean hasAll(Names other) {
        return or(other).equals(this);
    }

    /** These or more, and short enough for a table. */
    Names bounded() {
        return listed.size() > MOST_ADVERTISED ? ALL : this;
    }
}
