/** How shards put questions to one another, and send mail that arrives exactly once. */
@NullMarked
package io.cairn.metadata.consult;

import org.jspecify.annotations.NullMarked;
