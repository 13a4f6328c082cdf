/** Finds the caller's classes and ships them to the server by content hash. Not part of the public API. */
@NullMarked
package dev.dunlin.client.code;

import org.jspecify.annotations.NullMarked;
