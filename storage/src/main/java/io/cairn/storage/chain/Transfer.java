package io.cairn.storage.chain;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.Fetch;
import io.cairn.protocol.wire.ObjectRange;
import io.cairn.protocol.wire.Piece;
import io.cairn.storage.store.ObjectChange;
import io.cairn.storage.store.Stamp;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Replaces whole objects with the source's, or deletes them if it has none. Holes stay holes. */
final class Transfer {
    private static final int BLOCK = Checksums.BLOCK_SIZE;
    private static final ByteBuf ZEROS = Unpooled.wrappedBuffer(new byte[BLOCK]).asReadOnly();

    /** @param stamp the source's when the first bytes were read */
    private record Rest(ObjectId object, int offset, int length, Stamp stamp) {}

    private final Term term;
    private final Source source;
    private final Deque<Rest> queue = new ArrayDeque<>();

    Transfer(Term term, Source source) {
        this.term = term;
        this.source = source;
    }

    /** @param expectedLength only guides how many objects are fetched together */
    void add(ObjectId object, int expectedLength) {
        queue.add(new Rest(object, 0, expectedLength, Names.UNSETTLED));
    }

    /** An object that changes meanwhile is left unsettled, for a {@link Replay} to finish. */
    void run(Runnable onDone) {
        if (queue.isEmpty()) {
            onDone.run();
            return;
        }
        List<Rest> batch = new ArrayList<>();
        Fetch.Builder fetch = Fetch.newBuilder();
        for (int room = term.host.sizes.chunkBytes(); room > 0 && !queue.isEmpty(); ) {
            Rest rest = queue.remove();
            int length = Math.min(room, Math.ceilDiv(rest.length(), BLOCK) * BLOCK);
            room -= length;
            batch.add(rest);
            fetch.addRanges(ObjectRange.newBuilder()
                    .setObject(Names.key(rest.object()))
                    .setOffset(rest.offset())
                    .setLength(length));
        }
        source.fetchObjects(fetch, (result, bytes) -> {
            List<ObjectChange> changes = new ArrayList<>();
            for (int i = 0; i < batch.size(); i++) {
                store(batch.get(i), result.getPieces(i), bytes.get(i), changes);
            }
            term.copy.horizon = result.getPosition();
            term.copy.commit(changes, List.of(), List.of(), term.ifCurrent(() -> run(onDone)));
        });
    }

    private void store(Rest rest, Piece piece, ByteBuf bytes, List<ObjectChange> changes) {
        ObjectId object = rest.object();
        if (rest.offset() == 0 || !piece.getExists()) {
            changes.add(new ObjectChange.Delete(object));
        }
        if (!piece.getExists()) {
            return;
        }
        writeAroundHoles(object, piece, bytes, changes);
        Stamp first = rest.offset() == 0 ? Names.stamp(piece) : rest.stamp();
        int end = rest.offset() + piece.getLength();
        if (end < piece.getObjectLength()) {
            queue.addFirst(new Rest(object, end, piece.getObjectLength() - end, first));
        } else {
            Stamp stamp = first.equals(Names.stamp(piece)) ? first : Names.UNSETTLED;
            changes.add(new ObjectChange.Truncate(object, piece.getObjectLength(), stamp));
        }
    }

    /** Zeros that fail their checksum are damage, which must stay known. */
    private static boolean isHole(Piece piece, ByteBuf bytes, int at) {
        int length = Math.min(BLOCK, piece.getLength() - at);
        int checksum = at / BLOCK * Integer.BYTES;
        return ByteBufUtil.equals(bytes, at, ZEROS, 0, length)
                && Checksums.match(
                        piece.getChecksums().substring(checksum, checksum + Integer.BYTES), 0, bytes.slice(at, length));
    }

    private static void writeAroundHoles(ObjectId object, Piece piece, ByteBuf bytes, List<ObjectChange> changes) {
        int length = piece.getLength();
        for (int start = 0; start < length; start += BLOCK) {
            int end = start;
            while (end < length && !isHole(piece, bytes, end)) {
                end = Math.min(end + BLOCK, length);
            }
            if (end > start) {
                ByteString checksums = piece.getChecksums()
                        .substring(start / BLOCK * Integer.BYTES, Math.ceilDiv(end, BLOCK) * Integer.BYTES);
                changes.add(new ObjectChange.Write(
                        object,
                        (long) piece.getOffset() + start,
                        bytes.slice(start, end - start),
                        checksums,
                        Names.UNSETTLED));
            }
            start = end;
        }
    }
}
