/** Internal: gets each request to the right node exactly once. All its state belongs to the client's event loop. */
@NullMarked
package io.cairn.client.cluster;

import org.jspecify.annotations.NullMarked;
