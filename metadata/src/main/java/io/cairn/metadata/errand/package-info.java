/** Tries each request and job until it commits, and keeps those that must wait. */
@NullMarked
package io.cairn.metadata.errand;

import org.jspecify.annotations.NullMarked;
