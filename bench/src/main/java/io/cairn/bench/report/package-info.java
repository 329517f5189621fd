/** Figures beside their goals, as tables and charts. */
@NullMarked
package io.cairn.bench.report;

import org.jspecify.annotations.NullMarked;
