package io.cairn.metadata.span;

import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.wire.Attributes;

/** What a shard's share of the names has added to a split directory. It is a record with nothing but counters. */
public final class Deltas {
    static final EntryRecord NONE = EntryRecord.newBuilder()
            .setAttributes(Attributes.getDefaultInstance())
            .build();

    private Deltas() {}

    /** Adds the counters of the second to the first. They commute. */
    public static EntryRecord plus(EntryRecord record, EntryRecord delta) {
        Attributes before = record.getAttributes();
        Attributes change = delta.getAttributes();
        Attributes.Builder after = before.toBuilder()
                .setLinks(before.getLinks() + change.getLinks())
                .setVersion(before.getVersion() + change.getVersion());
        if (change.getVersion() != 0) {
            after.setMtime(Math.max(before.getMtime(), change.getMtime()))
                    .setCtime(Math.max(before.getCtime(), change.getCtime()));
            // The owner may have set a time in the future, which the next change of a name undoes.
            if (before.getMtime() > before.getCtime()) {
                after.setMtime(change.getMtime());
            }
        }
        return record.toBuilder()
                .setAttributes(after)
                .setEntries(record.getEntries() + delta.getEntries())
                .setRemains(record.getRemains() + delta.getRemains())
                .build();
    }
}
