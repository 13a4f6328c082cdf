/**
 * The web console. It renders what the services of the HTTP API answer, behind the same gate. All HTML is built from
 * tags that escape their text and attributes.
 */
@NullMarked
package dev.dunlin.server.console;

import org.jspecify.annotations.NullMarked;
