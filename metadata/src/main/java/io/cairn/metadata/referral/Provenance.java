package io.cairn.metadata.referral;

import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.tree.Changes;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.MetadataReply;

/** Says in a reply which of its inodes live in other shards, and leaves out what only those can give. */
public final class Provenance {
    private Provenance() {}

    public static MetadataReply.Builder mark(SpanningTransaction span, MetadataReply.Builder reply) {
        if (!span.hasShownForeign()) {
            return reply;
        }
        if (span.shownFrom(reply.getAttributes().getInode()) != 0) {
            reply.setAttributes(marked(span, reply.getAttributes())).clearContent();
        }
        if (reply.hasDirectory()) {
            reply.setDirectory(marked(span, reply.getDirectory()));
        }
        if (reply.hasPage()) {
            reply.getPageBuilder()
                    .getEntriesBuilderList()
                    .forEach(entry -> entry.setAttributes(marked(span, entry.getAttributes())));
        }
        return reply;
    }

    /** The counters of a directory that is not wholly here may be only this shard's share. */
    public static void markChanged(SpanningTransaction span, Changes changes, MetadataReply.Builder reply) {
        if (!span.isAlone()) {
            reply.clearChanged();
            changes.inodes().stream()
                    .filter(inode -> !inode.isDirectory() || span.isWhole(inode))
                    .forEach(inode -> reply.addChanged(marked(span, inode.attributes())));
        }
    }

    private static Attributes marked(SpanningTransaction span, Attributes attributes) {
        int shard = span.shownFrom(attributes.getInode());
        return shard == 0 ? attributes : attributes.toBuilder().setShard(shard).build();
    }
}
