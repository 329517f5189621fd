/** What a leader keeps between requests, and what one try is given of it. */
@NullMarked
package io.cairn.metadata.scope;

import org.jspecify.annotations.NullMarked;
