package dev.dunlin.core.policy;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Policy;
import dev.dunlin.api.policy.Order;
import dev.dunlin.api.policy.Placement;
import dev.dunlin.protocol.Spelling;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The orders and placements that can be chosen, by name. */
public final class Policies {
    private final Map<String, Order> orders = new TreeMap<>();
    private final Map<String, Placement> placements = new TreeMap<>();

    /** @param onFault is told of an exception in a part that is not built in. That call then counts as a tie. */
    public Policies(Iterable<Order> allOrders, Iterable<Placement> allPlacements, Consumer<Throwable> onFault) {
        Guard guard = new Guard(onFault);
        allOrders.forEach(order -> add(orders, order.name(), builtIn(order) ? order : guard.around(order)));
        allPlacements.forEach(placement ->
                add(placements, placement.name(), builtIn(placement) ? placement : guard.around(placement)));
    }

    /** The built-in ones, and those that the loader's jars provide. */
    public static Policies load(ClassLoader loader, Consumer<Throwable> onFault) {
        return new Policies(
                ServiceLoader.load(Order.class, loader), ServiceLoader.load(Placement.class, loader), onFault);
    }

    public static Policies builtIn() {
        return load(Policies.class.getClassLoader(), _ -> {});
    }

    private static boolean builtIn(Object part) {
        return part.getClass().getPackageName().equals(Policies.class.getPackageName());
    }

    private static <T> void add(Map<String, T> parts, String name, T part) {
        if (parts.put(name.toLowerCase(Locale.ROOT), part) != null) {
            throw badInput("Two parts of a policy are named '" + name + "'. Rename the plugin's.");
        }
    }

    public Set<String> orders() {
        return orders.keySet();
    }

    public Set<String> placements() {
        return placements.keySet();
    }

    public Order order(Policy policy) {
        return find(
                "order",
                orders,
                policy.order(),
                " The named policies are: " + String.join(", ", Policy.NAMED.keySet()) + ".");
    }

    public Placement placement(Policy policy) {
        return find("placement", placements, policy.placement(), "");
    }

    public void check(Policy policy) {
        order(policy);
        placement(policy);
    }

    private static <T> T find(String kind, Map<String, T> parts, String name, String more) {
        T part = parts.get(String.valueOf(name).toLowerCase(Locale.ROOT));
        if (part == null) {
            throw badInput(
                    "There is no " + kind + " '" + name + "'." + Spelling.hint(String.valueOf(name), parts.keySet())
                            + " The " + kind + "s are: " + String.join(", ", parts.keySet()) + "." + more);
        }
        return part;
    }
}
