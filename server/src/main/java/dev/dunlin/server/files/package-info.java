@NullMarked
package dev.dunlin.server.files;

import org.jspecify.annotations.NullMarked;
