/** Hands out credentials and the cluster's key, as far as the manager allows, and fetches that key for a new node. */
@NullMarked
package io.cairn.node.trust;

import org.jspecify.annotations.NullMarked;
