package io.cairn.node.relayout;

import static io.cairn.client.cluster.Futures.await;

import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.ObjectReader;
import io.cairn.client.file.ShownObjects;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.ObjectVersion;
import io.cairn.protocol.wire.Range;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Copies a file's objects into new content, and on later passes only those that have changed. It works in grains, which
 * no layout cuts, and leaves out those that are all zeros, so that holes stay holes.
 */
final class ContentCopy implements AutoCloseable {
    private static final int GRAIN = Layouts.GRAIN;
    private static final int PIECE_BYTES = 2 << 20;

    /** A file with more objects than this gets no second pass: its copy starts again. */
    private static final int MAX_REMEMBERED = 1 << 17;

    /** From here on, zeros no longer leave whole objects out, since a file may have only so many runs of them. */
    private static final int MANY_RUNS = 512;

    /**
     * What a pass found in one object.
     *
     * @param version one that no object has, if its pieces differed
     * @param grains those that the copy has stored
     */
    private record Copied(ObjectId object, ObjectVersion version, int length, BitSet grains) {}

    private final Map<Long, Copied> copied = new HashMap<>();
    private final Backend backend;
    private final NewContent target;
    private Content source;

    ContentCopy(ShardLink shard, MetadataReply file) throws IOException {
        this.backend = shard.backend();
        this.source = file.getContent();
        this.target = new NewContent(shard, file.getLayout());
    }

    /** Whether another pass can bring the copy up to date. None can take bytes away, as a truncate does. */
    boolean canFollow(MetadataReply file) {
        Content now = file.getContent();
        return file.getLayout().equals(target.layout())
                && now.getEra() == source.getEra()
                && !source.hasCutAt()
                && copied.size() < MAX_REMEMBERED
                && source.getWrittenList().stream()
                        .allMatch(range -> Ranges.covers(now.getWrittenList(), range.getStart(), range.getEnd()));
    }

    /** One pass. After a failure the copy is good only for closing. */
    void follow(MetadataReply file, Pace pace) throws IOException {
        source = file.getContent();
        long size = file.getAttributes().getSize();
        Layout layout = source.getLayout();
        long set = Layouts.count(layout);
        for (Range range : source.getWrittenList()) {
            target.grant(
                    Extent.position(layout, range.getStart() / set * set, 0),
                    Math.min(size, Extent.position(layout, Math.ceilDiv(range.getEnd(), set) * set, 0)));
            for (long index = range.getStart(); index < range.getEnd(); index++) {
                int limit =
                        Math.min(Extent.lengthBefore(layout, index, size), Generations.visibleLength(source, index));
                ObjectId object = Generations.shown(source, index);
                if (!isCurrent(object, limit)) {
                    copy(object, limit, pace);
                }
            }
        }
    }

    /** False if the file has changed since the last pass began. */
    boolean swapInto(Attributes file) throws IOException {
        return target.swapInto(file);
    }

    @Override
    public void close() throws IOException {
        target.close();
    }

    private boolean isCurrent(ObjectId object, int limit) throws IOException {
        Copied before = copied.get(object.index());
        if (before == null || !before.object().equals(object)) {
            return false;
        }
        ObjectReader.Found now = read(object, 0, 0);
        now.data().release();
        return now.version().equals(before.version()) && Math.min(limit, now.objectLength()) == before.length();
    }

    private void copy(ObjectId object, int limit, Pace pace) throws IOException {
        Copied before = copied.get(object.index());
        BitSet grains = before == null ? new BitSet() : before.grains();
        Set<ObjectVersion> versions = new HashSet<>();
        int length = 0;
        boolean more = true;
        while (more) {
            long start = System.nanoTime();
            ObjectReader.Found piece = read(object, length, Math.min(PIECE_BYTES, limit - length));
            try {
                store(object.index(), length, piece.data(), grains);
                versions.add(piece.version());
                length += piece.data().readableBytes();
                more = piece.data().readableBytes() == PIECE_BYTES && length < limit;
            } finally {
                piece.data().release();
            }
            pace.copied(Duration.ofNanos(System.nanoTime() - start));
        }
        if (copied.size() < MAX_REMEMBERED) {
            ObjectVersion version =
                    versions.size() == 1 ? versions.iterator().next() : ObjectVersion.getDefaultInstance();
            copied.put(object.index(), new Copied(object, version, length, grains));
        }
    }

    /** Borrows the data. Grains that follow one another in the target too go in one write. */
    private void store(long index, int offset, ByteBuf data, BitSet grains) throws IOException {
        List<CompletableFuture<?>> writes = new ArrayList<>();
        int at = 0;
        while (at < data.readableBytes()) {
            Extent place = placeOf(index, offset + at, data.readableBytes() - at);
            int run = 0;
            while (run < place.length()
                    && (grains.get((offset + at + run) / GRAIN) || bridges(place, run) || !isZeros(data, at + run))) {
                grains.set((offset + at + run) / GRAIN);
                run = Math.min(place.length(), run + GRAIN);
            }
            if (run > 0) {
                writes.add(
                        target.write(place.index(), place.offset(), data.retainedSlice(data.readerIndex() + at, run)));
            }
            at += run > 0 ? run : GRAIN;
        }
        await(Futures.all(writes));
    }

    /** Where bytes of a source object go, as far as they lie together on both sides. */
    private Extent placeOf(long index, int offset, int length) {
        long position = Extent.position(source.getLayout(), index, offset);
        return Extent.at(
                target.layout(),
                position,
                Extent.at(source.getLayout(), position, length).length());
    }

    private boolean bridges(Extent place, int run) {
        return run == 0 && target.written().size() >= MANY_RUNS && !Ranges.contains(target.written(), place.index());
    }

    private static boolean isZeros(ByteBuf data, int at) {
        int length = Math.min(GRAIN, data.readableBytes() - at);
        return data.forEachByte(data.readerIndex() + at, length, value -> value == 0) < 0;
    }

    private ObjectReader.Found read(ObjectId object, int offset, int length) throws IOException {
        return await(ShownObjects.require(backend, source, object.index(), offset, length));
    }
}
