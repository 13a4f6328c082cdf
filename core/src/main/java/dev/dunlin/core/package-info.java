/**
 * Every scheduling decision. An event and the time go in; changes to store and effects to perform come out. Nothing
 * here has a clock, a thread, a socket or a file. Start at {@link dev.dunlin.core.Pool}.
 */
@NullMarked
package dev.dunlin.core;

import org.jspecify.annotations.NullMarked;
