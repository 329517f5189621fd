/** put and get: an Upload or a Download walks the source and copies its files in parallel. */
@NullMarked
package io.cairn.cli.copy;

import org.jspecify.annotations.NullMarked;
