package dev.dunlin.client;

import dev.dunlin.api.Allowance;
import dev.dunlin.api.Policy;
import dev.dunlin.api.PolicyChoices;
import dev.dunlin.api.PoolAction;
import dev.dunlin.api.PoolResource;
import dev.dunlin.api.PoolState;
import dev.dunlin.api.Purged;
import dev.dunlin.api.Retention;
import dev.dunlin.api.Rule;
import dev.dunlin.api.Scheduling;
import dev.dunlin.api.UserShare;
import dev.dunlin.client.http.Api;
import dev.dunlin.client.http.SchedulingApi;
import java.util.List;

/** What administrators do to a pool. Each change is stored, and holds for waiting tasks at once. */
public final class Administration {
    private final Api pool;
    private final SchedulingApi api;

    Administration(Api pool) {
        this.pool = pool;
        api = pool.scheduling();
    }

    public PoolState state() {
        return pool.poolState();
    }

    public PoolState act(PoolAction action) {
        return pool.act(action);
    }

    public Scheduling scheduling() {
        return api.settings();
    }

    public PolicyChoices policies() {
        return api.choices();
    }

    public void setPolicy(Policy policy) {
        api.setPolicy(policy);
    }

    /** Adds the rule, or replaces the one of that name. */
    public void setRule(Rule rule) {
        api.setRule(rule);
    }

    public void removeRule(String name) {
        api.removeRule(name);
    }

    public List<UserShare> shares() {
        return api.shares();
    }

    public void setAllowance(String user, Allowance allowance) {
        api.setAllowance(user, allowance);
    }

    public List<PoolResource> resources() {
        return api.resources();
    }

    public void setResource(String name, long amount) {
        api.setResource(name, amount);
    }

    public void removeResource(String name) {
        api.removeResource(name);
    }

    public Retention retention() {
        return pool.retention().get();
    }

    public void setRetention(Retention limits) {
        pool.retention().set(limits);
    }

    /** Removes now what the stored limits would soon remove. */
    public Purged purge() {
        return purge(retention());
    }

    /** @param limits for this once */
    public Purged purge(Retention limits) {
        return pool.retention().purge(limits);
    }
}
