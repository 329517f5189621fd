/** Cairn's Java API. Start at {@link io.cairn.client.Cairn}. Its subpackages are internal. */
@NullMarked
package io.cairn.client;

import org.jspecify.annotations.NullMarked;
