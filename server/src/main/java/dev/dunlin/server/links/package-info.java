/** The server's ends of the WebSockets that agents and Java clients open. */
@NullMarked
package dev.dunlin.server.links;

import org.jspecify.annotations.NullMarked;
