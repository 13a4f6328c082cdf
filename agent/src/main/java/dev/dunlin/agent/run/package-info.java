/** Turns tickets into attempts: commands as processes, and Java code in worker JVMs. */
@NullMarked
package dev.dunlin.agent.run;

import org.jspecify.annotations.NullMarked;
