/** Groups on Apache Ratis. Start at {@link io.cairn.consensus.ratis.RatisHost}. */
@NullMarked
package io.cairn.consensus.ratis;

import org.jspecify.annotations.NullMarked;
