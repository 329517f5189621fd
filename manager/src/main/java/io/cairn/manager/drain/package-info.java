/** Takes nodes out of the cluster for good: whether that is safe, how far it has come, and when they leave the map. */
@NullMarked
package io.cairn.manager.drain;

import org.jspecify.annotations.NullMarked;
