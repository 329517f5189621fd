package io.cairn.metadata.trash;

import io.cairn.metadata.stored.TrashRecord;
import io.cairn.protocol.wire.TrashKey;

/** A name in the trash. */
public record Item(TrashKey key, TrashRecord stored) {}
