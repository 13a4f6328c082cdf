package dev.dunlin.server.metrics;

import io.prometheus.metrics.config.EscapingScheme;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Metrics in Prometheus's text format. Its library is loaded by the first scrape. */
public final class Prometheus {
    public static final String TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    private Prometheus() {}

    public static void write(List<Metric> metrics, OutputStream out) throws IOException {
        MetricSnapshots snapshots = new MetricSnapshots(metrics.stream()
                .map(metric -> metric.name().endsWith(Metric.COUNTER) ? counter(metric) : gauge(metric))
                .toList());
        PrometheusTextFormatWriter.create().write(out, snapshots, EscapingScheme.UNDERSCORE_ESCAPING);
    }

    private static MetricSnapshot counter(Metric metric) {
        CounterSnapshot.Builder counter = CounterSnapshot.builder()
                .name(metric.name().substring(0, metric.name().lastIndexOf(Metric.COUNTER)))
                .help(metric.help());
        metric.values()
                .forEach((key, value) -> counter.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                        .labels(labels(metric, key))
                        .value(value)
                        .build()));
        return counter.build();
    }

    private static MetricSnapshot gauge(Metric metric) {
        GaugeSnapshot.Builder gauge =
                GaugeSnapshot.builder().name(metric.name()).help(metric.help());
        metric.values()
                .forEach((key, value) -> gauge.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                        .labels(labels(metric, key))
                        .value(value)
                        .build()));
        return gauge.build();
    }

    private static Labels labels(Metric metric, String key) {
        return metric.label().isEmpty() ? Labels.EMPTY : Labels.of(metric.label(), key);
    }
}
