/** The HTTP API as Java methods, shared by the Java client and the command line. Not part of the public API. */
@NullMarked
package dev.dunlin.client.http;

import org.jspecify.annotations.NullMarked;
