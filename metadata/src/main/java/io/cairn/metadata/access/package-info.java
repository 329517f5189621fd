/** Who may ask for what, and how far their paths and inode numbers reach. */
@NullMarked
package io.cairn.metadata.access;

import org.jspecify.annotations.NullMarked;
