package dev.dunlin.api;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * All that administrators have set about scheduling.
 *
 * @param users those who do not have {@link Allowance#DEFAULT}
 * @param resources counted resources that belong to the whole pool and to no agent, such as licences
 * @param groups for a group of agents, the only users whose tasks it runs. Any other group runs everyone's.
 */
public record Scheduling(
        Policy policy,
        List<Rule> rules,
        Map<String, Allowance> users,
        Map<String, Long> resources,
        Map<String, List<String>> groups) {
    public static final Scheduling DEFAULT = new Scheduling(Policy.DEFAULT, List.of(), Map.of(), Map.of(), Map.of());

    public Scheduling withPolicy(Policy policy) {
        return new Scheduling(policy, rules, users, resources, groups);
    }

    /** @param rule null removes the rule of that name */
    public Scheduling withRule(String name, @Nullable Rule rule) {
        Map<String, Rule> byName = rules.stream().collect(Collectors.toMap(Rule::name, each -> each));
        return new Scheduling(policy, List.copyOf(with(byName, name, rule).values()), users, resources, groups);
    }

    public Scheduling withUser(String user, Allowance allowance) {
        return new Scheduling(
                policy,
                rules,
                with(users, user, allowance.equals(Allowance.DEFAULT) ? null : allowance),
                resources,
                groups);
    }

    /** @param amount null removes the resource */
    public Scheduling withResource(String name, @Nullable Long amount) {
        return new Scheduling(policy, rules, users, with(resources, name, amount), groups);
    }

    /** @param allowed null opens the group to everyone */
    public Scheduling withGroup(String name, @Nullable List<String> allowed) {
        return new Scheduling(policy, rules, users, resources, with(groups, name, allowed));
    }

    private static <T> Map<String, T> with(Map<String, T> old, String key, @Nullable T value) {
        Map<String, T> changed = new TreeMap<>(old);
        changed.compute(key, (name, previous) -> value);
        return Collections.unmodifiableMap(changed);
    }
}
