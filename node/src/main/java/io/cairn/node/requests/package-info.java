/** What this node's units have done and are doing: the request log, traffic and slow operations. */
@NullMarked
package io.cairn.node.requests;

import org.jspecify.annotations.NullMarked;
