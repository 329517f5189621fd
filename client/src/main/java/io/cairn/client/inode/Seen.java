package io.cairn.client.inode;

import io.cairn.protocol.wire.Attributes;

/**
 * An inode's attributes.
 *
 * @param cached whether a cache above may keep them, and the inode's bytes, until it is told otherwise
 * @param trustedUntil the {@link System#nanoTime} after which it must ask again, since a recall may not get through
 */
public record Seen(Attributes attributes, boolean cached, long trustedUntil) {}
