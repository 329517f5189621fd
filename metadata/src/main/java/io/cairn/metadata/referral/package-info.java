/** Sends a request to the shard that should decide it, and says in a reply where its inodes live. */
@NullMarked
package io.cairn.metadata.referral;

import org.jspecify.annotations.NullMarked;
