package dev.dunlin.server.metrics;

import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ObjectName;
import javax.management.ReflectionException;

/** The metrics as read-only attributes in JMX, registered until it is closed. A label's value follows a dot. */
final class MetricsBean implements DynamicMBean, AutoCloseable {
    private record Reading(String help, double value) {}

    private final Supplier<List<Metric>> metrics;
    private final ObjectName name;

    MetricsBean(URI address, Supplier<List<Metric>> metrics) {
        this.metrics = metrics;
        try {
            name = new ObjectName("dev.dunlin:type=Server,address=" + ObjectName.quote(address.getAuthority()));
            ManagementFactory.getPlatformMBeanServer().registerMBean(this, name);
        } catch (JMException e) {
            throw new IllegalStateException("cannot register the metrics with JMX", e);
        }
    }

    private Map<String, Reading> read() {
        Map<String, Reading> readings = new TreeMap<>();
        for (Metric metric : metrics.get()) {
            metric.values()
                    .forEach((key, value) -> readings.put(
                            key.isEmpty() ? metric.name() : metric.name() + "." + key,
                            new Reading(metric.help(), value)));
        }
        return readings;
    }

    @Override
    public Object getAttribute(String attribute) throws AttributeNotFoundException {
        Reading reading = read().get(attribute);
        if (reading == null) {
            throw new AttributeNotFoundException(attribute);
        }
        return reading.value();
    }

    @Override
    public AttributeList getAttributes(String[] attributes) {
        Map<String, Reading> readings = read();
        return new AttributeList(Stream.of(attributes)
                .flatMap(wanted -> Optional.ofNullable(readings.get(wanted)).stream()
                        .map(reading -> new Attribute(wanted, reading.value())))
                .toList());
    }

    @Override
    public MBeanInfo getMBeanInfo() {
        MBeanAttributeInfo[] attributes = read().entrySet().stream()
                .map(each -> new MBeanAttributeInfo(
                        each.getKey(), "double", each.getValue().help(), true, false, false))
                .toArray(MBeanAttributeInfo[]::new);
        return new MBeanInfo(getClass().getName(), "The metrics of a Dunlin server", attributes, null, null, null);
    }

    @Override
    public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
        throw new AttributeNotFoundException(attribute.getName() + " cannot be set");
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
        return new AttributeList();
    }

    @Override
    public Object invoke(String action, Object[] arguments, String[] signature) throws ReflectionException {
        throw new ReflectionException(new NoSuchMethodException(action));
    }

    @Override
    public void close() {
        try {
            ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
        } catch (JMException e) {
            throw new IllegalStateException("cannot withdraw the metrics from JMX", e);
        }
    }
}
