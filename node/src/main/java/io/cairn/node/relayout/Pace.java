package io.cairn.node.relayout;

import java.io.IOException;
import java.time.Duration;

/** Runs after each piece of a copy, and may rest or end it. */
@FunctionalInterface
interface Pace {
    void copied(Duration took) throws IOException;
}
