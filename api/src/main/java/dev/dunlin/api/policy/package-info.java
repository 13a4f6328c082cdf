/**
 * The two parts of a scheduling policy, for authors of plugins. Reservation, backfill, limits and the accounting of
 * resources lie beneath every policy. Both parts are found through {@link java.util.ServiceLoader}, run on the
 * scheduler's one thread, and must be quick and give the same answer to the same question.
 */
@NullMarked
package dev.dunlin.api.policy;

import org.jspecify.annotations.NullMarked;
