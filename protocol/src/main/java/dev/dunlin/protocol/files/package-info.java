@NullMarked
package dev.dunlin.protocol.files;

import org.jspecify.annotations.NullMarked;
