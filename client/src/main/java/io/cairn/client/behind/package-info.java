/** Write-behind: changes that return at once, and are committed later, in order and in batches. */
@NullMarked
package io.cairn.client.behind;

import org.jspecify.annotations.NullMarked;
