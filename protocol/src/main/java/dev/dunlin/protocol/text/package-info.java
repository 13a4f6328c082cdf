/** What the command line and the console both show and read, in the same words. */
@NullMarked
package dev.dunlin.protocol.text;

import org.jspecify.annotations.NullMarked;
