/** Runs a job's tasks in other pools, and other pools' tasks here. */
@NullMarked
package dev.dunlin.server.federation.forwarding;

import org.jspecify.annotations.NullMarked;
