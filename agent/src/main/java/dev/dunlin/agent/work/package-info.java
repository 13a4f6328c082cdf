/** What an agent holds and what it owes the server, as state without I/O, threads or clock. */
@NullMarked
package dev.dunlin.agent.work;

import org.jspecify.annotations.NullMarked;
