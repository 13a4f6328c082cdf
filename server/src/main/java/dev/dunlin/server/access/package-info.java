/** Who is calling, and what they may do: users, credentials, and the audit log. */
@NullMarked
package dev.dunlin.server.access;

import org.jspecify.annotations.NullMarked;
