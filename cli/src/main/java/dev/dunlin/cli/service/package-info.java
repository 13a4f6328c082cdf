/** Sets an agent up with the service manager of its system. */
@NullMarked
package dev.dunlin.cli.service;

import org.jspecify.annotations.NullMarked;
