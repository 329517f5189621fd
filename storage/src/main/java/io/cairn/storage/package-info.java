/** The storage role: runs each disk's replicas, and the node's heartbeats, on real threads and sockets. */
@NullMarked
package io.cairn.storage;

import org.jspecify.annotations.NullMarked;
