/** Turns free resources into slots, and keeps the slots supplied with tasks. */
@NullMarked
package dev.dunlin.core.dispatch;

import org.jspecify.annotations.NullMarked;
