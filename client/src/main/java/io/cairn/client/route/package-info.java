/** Internal: guesses which metadata shard should decide a request. A wrong guess costs a referral, and nothing else. */
@NullMarked
package io.cairn.client.route;

import org.jspecify.annotations.NullMarked;
