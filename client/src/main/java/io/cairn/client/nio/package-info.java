/** The java.nio.file provider for cairn URIs: a thin layer on the public API. */
@NullMarked
package io.cairn.client.nio;

import org.jspecify.annotations.NullMarked;
