/** The client processes, which run the workloads through one interface of one system. */
@NullMarked
package io.cairn.bench.driver;

import org.jspecify.annotations.NullMarked;
