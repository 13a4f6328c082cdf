@NullMarked
package dev.dunlin.client.files;

import org.jspecify.annotations.NullMarked;
