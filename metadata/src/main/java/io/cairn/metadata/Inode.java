package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.EISDIR;

import com.google.protobuf.InvalidProtocolBufferException;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.MetadataReply;
import java.io.UncheckedIOException;

/** An inode as it was read, with the entry that holds it. Later writes do not show in it. */
record Inode(Place place, EntryRecord stored) {
    Attributes attributes() {
        return stored.getAttributes();
    }

    long number() {
        return attributes().getInode();
    }

    int mode() {
        return attributes().getMode();
    }

    boolean isFile() {
        return attributes().getType() == Attributes.Type.FILE;
    }

    boolean isDirectory() {
        return attributes().getType() == Attributes.Type.DIRECTORY;
    }

    boolean isSymlink() {
        return attributes().getType() == Attributes.Type.SYMLINK;
    }

    /** Parsed anew on each call. */
    Content content() {
        try {
            return Content.parseFrom(stored.getContent());
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException("cannot decode the content of inode " + number(), e);
        }
    }

    Inode with(Attributes.Builder attributes) {
        return new Inode(place, stored.toBuilder().setAttributes(attributes).build());
    }

    Inode with(Content.Builder content) {
        return new Inode(
                place,
                stored.toBuilder().setContent(content.build().toByteString()).build());
    }

    Inode requireFile() throws Refusal {
        if (isFile()) {
            return this;
        }
        throw isDirectory() ? Refusal.of(EISDIR) : Refusal.of(EINVAL, "a symbolic link has no content");
    }

    MetadataReply attributesReply() {
        return MetadataReply.newBuilder().setAttributes(attributes()).build();
    }

    MetadataReply fileReply() {
        return MetadataReply.newBuilder()
                .setAttributes(attributes())
                .setContent(content())
                .build();
    }
}
