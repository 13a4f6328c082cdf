/** What an agent knows of itself: measurements, attributes and sensors. */
@NullMarked
package dev.dunlin.agent.facts;

import org.jspecify.annotations.NullMarked;
