/** Holds the namespace and the replicas against each other, for fsck and for the nodes' audit. */
@NullMarked
package io.cairn.client.check;

import org.jspecify.annotations.NullMarked;
