/** What clients can do with jobs and ask about them, whichever way the request came. */
@NullMarked
package dev.dunlin.server.jobs;

import org.jspecify.annotations.NullMarked;
