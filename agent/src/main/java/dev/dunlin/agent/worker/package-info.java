/** The program inside a worker JVM. It loads no library, so it starts quickly and none can clash with a user's. */
@NullMarked
package dev.dunlin.agent.worker;

import org.jspecify.annotations.NullMarked;
