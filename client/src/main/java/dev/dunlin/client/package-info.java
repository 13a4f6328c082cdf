/** The Java client. Start at {@link dev.dunlin.client.Dunlin}. */
@NullMarked
package dev.dunlin.client;

import org.jspecify.annotations.NullMarked;
