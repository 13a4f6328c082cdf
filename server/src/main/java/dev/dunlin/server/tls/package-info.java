/** The certificates with which a server proves who it is. */
@NullMarked
package dev.dunlin.server.tls;

import org.jspecify.annotations.NullMarked;
