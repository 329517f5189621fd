/** What shards and balancing gain on nodes with quotas, and what a great many names cost. */
@NullMarked
package io.cairn.bench.scaling;

import org.jspecify.annotations.NullMarked;
