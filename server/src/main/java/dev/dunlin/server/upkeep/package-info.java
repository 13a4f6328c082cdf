/** Keeps the store within its limits. */
@NullMarked
package dev.dunlin.server.upkeep;

import org.jspecify.annotations.NullMarked;
