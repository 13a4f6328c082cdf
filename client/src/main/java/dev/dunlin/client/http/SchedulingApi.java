package dev.dunlin.client.http;

import dev.dunlin.api.Allowance;
import dev.dunlin.api.Policy;
import dev.dunlin.api.PolicyChoices;
import dev.dunlin.api.PoolResource;
import dev.dunlin.api.Rule;
import dev.dunlin.api.Scheduling;
import dev.dunlin.api.UserShare;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes for scheduling's settings. */
public final class SchedulingApi {
    private final Calls calls;

    SchedulingApi(Calls calls) {
        this.calls = calls;
    }

    public Scheduling settings() {
        return calls.get("/api/scheduling", Scheduling.class);
    }

    public PolicyChoices choices() {
        return calls.get("/api/policies", PolicyChoices.class);
    }

    public void setPolicy(Policy policy) {
        change("PUT", "/api/policy", policy);
    }

    public void setRule(Rule rule) {
        change("PUT", "/api/rules/" + Calls.segment(rule.name()), Map.of("when", rule.when(), "then", rule.then()));
    }

    public void removeRule(String name) {
        change("DELETE", "/api/rules/" + Calls.segment(name), null);
    }

    public List<UserShare> shares() {
        return List.of(calls.get("/api/shares", UserShare[].class));
    }

    public void setAllowance(String user, Allowance allowance) {
        change("PUT", "/api/shares/" + Calls.segment(user), allowance);
    }

    public List<PoolResource> resources() {
        return List.of(calls.get("/api/resources", PoolResource[].class));
    }

    public void setResource(String name, long amount) {
        change("PUT", resource(name), Map.of("amount", amount));
    }

    public void removeResource(String name) {
        change("DELETE", resource(name), null);
    }

    public void allow(String group, String user) {
        change("PUT", group(group) + "/users/" + Calls.segment(user), null);
    }

    public void deny(String group, String user) {
        change("DELETE", group(group) + "/users/" + Calls.segment(user), null);
    }

    public void openGroup(String group) {
        change("DELETE", group(group), null);
    }

    private static String group(String name) {
        return "/api/groups/" + Calls.segment(name);
    }

    private static String resource(String name) {
        return Stream.of(name.split("/", -1))
                .map(Calls::segment)
                .collect(Collectors.joining("/", "/api/resources/", ""));
    }

    private void change(String method, String path, @Nullable Object body) {
        calls.send(method, path, body, Scheduling.class);
    }
}
