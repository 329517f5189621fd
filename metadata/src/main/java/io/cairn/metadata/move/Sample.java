package io.cairn.metadata.move;

import io.cairn.metadata.state.Place;

/**
 * Stands for so many operations, or so many inodes.
 *
 * @param place with an empty name for an operation on the directory as a whole, which no split would spread
 */
record Sample(Place place, double weight) {}
