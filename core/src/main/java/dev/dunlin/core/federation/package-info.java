/**
 * Which other pools could run a job. Each pool has one {@link dev.dunlin.core.federation.Router}, which a server drives
 * over its links and the simulator over a model.
 */
@NullMarked
package dev.dunlin.core.federation;

import org.jspecify.annotations.NullMarked;
