/** What operators watch: counters, gauges and the pool's recent activity. */
@NullMarked
package dev.dunlin.server.metrics;

import org.jspecify.annotations.NullMarked;
