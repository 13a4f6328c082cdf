@NullMarked
package dev.dunlin.agent.files;

import org.jspecify.annotations.NullMarked;
