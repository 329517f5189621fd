/** The machine: directories, ports, processes, namespaces and control groups, and their removal. */
@NullMarked
package io.cairn.bench.rig;

import org.jspecify.annotations.NullMarked;
