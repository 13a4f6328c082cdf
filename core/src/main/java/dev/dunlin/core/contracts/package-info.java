/** Which pools a job is awarded to, and what they may charge for it. */
@NullMarked
package dev.dunlin.core.contracts;

import org.jspecify.annotations.NullMarked;
