/** The loop that feeds the core, commits what it decides, and only then tells anyone. */
@NullMarked
package dev.dunlin.server.engine;

import org.jspecify.annotations.NullMarked;
