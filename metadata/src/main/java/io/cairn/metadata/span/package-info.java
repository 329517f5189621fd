/**
 * Lets a decision run over rows that belong to other shards. {@code docs/shards.md} has the rules.
 *
 * <p>A try runs in a {@link io.cairn.metadata.span.SpanningTransaction}, which shows one tree. It ends the try with a
 * {@link io.cairn.metadata.span.Detour} when it needs something first. The {@code Coordinator} fetches that into the
 * {@code Hand} that the work keeps between its tries, and a {@code Participant} answers at the other shard. What that
 * has locked is in its {@code Latches}, until the {@code Outbox} brings the writes. {@code Links} gathers all that a
 * leader remembers of this.
 */
@NullMarked
package io.cairn.metadata.span;

import org.jspecify.annotations.NullMarked;
