/** Background work that needs both names and data, and so acts as a client of the cluster. */
@NullMarked
package io.cairn.node.job;

import org.jspecify.annotations.NullMarked;
