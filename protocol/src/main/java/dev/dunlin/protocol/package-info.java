/** The messages between server, agents and clients, and the meaning of what they carry. Nothing here does I/O. */
@NullMarked
package dev.dunlin.protocol;

import org.jspecify.annotations.NullMarked;
