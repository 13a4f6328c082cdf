/** The records that clients see, and the interfaces that a task author implements. */
@NullMarked
package dev.dunlin.api;

import org.jspecify.annotations.NullMarked;
