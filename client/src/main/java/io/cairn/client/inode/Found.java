package io.cairn.client.inode;

import org.jspecify.annotations.Nullable;

/** What a name leads to, which is null if it is absent. The other fields say of the name what they do in {@link Seen}. */
public record Found(@Nullable Seen inode, boolean cached, long trustedUntil) {}
