package io.cairn.metadata.state;

import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.EISDIR;
import static io.cairn.protocol.wire.ErrorCode.EROFS;

import com.google.protobuf.InvalidProtocolBufferException;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.HeldClaim;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.MetadataReply;
import java.io.UncheckedIOException;
import java.util.List;

/** An inode as it was read, with the entry that holds it. Later writes do not show in it. */
public record Inode(Place place, EntryRecord stored) {
    public Attributes attributes() {
        return stored.getAttributes();
    }

    public long number() {
        return attributes().getInode();
    }

    public int mode() {
        return attributes().getMode();
    }

    public boolean isFile() {
        return attributes().getType() == Attributes.Type.FILE;
    }

    public boolean isDirectory() {
        return attributes().getType() == Attributes.Type.DIRECTORY;
    }

    public boolean isSymlink() {
        return attributes().getType() == Attributes.Type.SYMLINK;
    }

    public boolean hasOneName() {
        return isDirectory() || attributes().getLinks() == 1;
    }

    /** Whether it has no name and is no open file, so that only the trash knows of it. */
    public boolean isGone() {
        return place.directory() == Place.LIMBO || (place.isOrphan() && !isFile());
    }

    /** The directory that it counts in: that of its first name, or of the last one that it had. 0 for the root. */
    public long home() {
        return place.isOrphan() ? stored.getLastName().getDirectory() : place.directory();
    }

    public List<HeldClaim> claims() {
        return stored.getClaimsList();
    }

    /** Whether it has lost a writer, and has yet to be recovered. */
    public boolean isAbandoned() {
        return stored.hasAbandoned();
    }

    /** Parsed anew on each call. */
    public Content content() {
        try {
            return Content.parseFrom(stored.getContent());
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException("cannot decode the content of inode " + number(), e);
        }
    }

    public Inode with(Attributes.Builder attributes) {
        return new Inode(place, stored.toBuilder().setAttributes(attributes).build());
    }

    public Inode with(Content.Builder content) {
        return new Inode(
                place,
                stored.toBuilder().setContent(content.build().toByteString()).build());
    }

    public Inode with(EntryRecord.Builder record) {
        return new Inode(place, record.build());
    }

    public Inode requireFile() throws Refusal {
        if (isFile()) {
            return this;
        }
        throw isDirectory() ? Refusal.of(EISDIR) : Refusal.of(EINVAL, "only a regular file has content");
    }

    public Inode requireWritable() throws Refusal {
        if (attributes().getReadOnly()) {
            throw Refusal.of(EROFS, Refusal.quote(place.name()) + " belongs to a read-only snapshot");
        }
        return this;
    }

    /** The start of a reply about this inode. */
    public MetadataReply.Builder reply() {
        return MetadataReply.newBuilder().setAttributes(attributes());
    }

    /** With the content too, if this is a file. */
    public MetadataReply.Builder fullReply() {
        return isFile() ? reply().setContent(content()) : reply();
    }
}
