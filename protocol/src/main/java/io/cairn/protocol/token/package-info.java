/** Signed tokens, which shards give and storage checks. */
@NullMarked
package io.cairn.protocol.token;

import org.jspecify.annotations.NullMarked;
