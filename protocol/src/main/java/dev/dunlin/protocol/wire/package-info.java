/** How messages, values and files travel, for both ends of each hop. */
@NullMarked
package dev.dunlin.protocol.wire;

import org.jspecify.annotations.NullMarked;
