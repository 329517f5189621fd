/**
 * The store on a real disk.
 *
 * <p>{@code ObjectEditor} turns a commit into {@code Effect}s. They go to the {@code Journal} and stay in a
 * {@code Generation} in memory, through which {@code Contents} shows the disk, until a {@code Checkpoint} moves them
 * into the {@code Index} and the data files. Only bulk appends are written in place first. {@code Pipeline} orders
 * these steps on the event loop; the journal, checkpoints and cold reads have threads of their own.
 */
@NullMarked
package io.cairn.storage.store.disk;

import org.jspecify.annotations.NullMarked;
