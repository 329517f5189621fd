package io.cairn.storage.chain;

import static io.cairn.protocol.layout.Checksums.BLOCK_SIZE;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.Checked;
import io.cairn.protocol.wire.Fetch;
import io.cairn.protocol.wire.LogPosition;
import io.cairn.protocol.wire.ObjectName;
import io.cairn.protocol.wire.ObjectRange;
import io.cairn.protocol.wire.Piece;
import io.cairn.protocol.wire.Query;
import io.cairn.protocol.wire.QueryResult;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.storage.store.ObjectChange;
import io.cairn.storage.store.ObjectStat;
import io.cairn.storage.store.ReadResult;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Verifies one chunk on this disk, and replaces its damaged blocks with sound ones from the other serving members. That
 * is no mutation: the object keeps its length and stamp, and the chain goes on meanwhile.
 */
final class Mending {
    private static final int MAX_RACES_LOST = 16;

    private final Term term;
    private final Chunk chunk;
    private final Consumer<Checked> onDone;
    private final Queue<Long> peers;
    private @Nullable Source source;
    private int racesLost;
    private int mendedBlocks;

    Mending(Term term, Chunk chunk, Consumer<Checked> onDone) {
        this.term = term;
        this.chunk = chunk;
        this.onDone = onDone;
        this.peers = new ArrayDeque<>(term.others());
    }

    /** Runs again after each peer's answer, so the verdict always comes from this disk as it is by then. */
    void verify() {
        term.host.store.readStored(chunk.object(), chunk.offset(), Chunk.BYTES, read -> {
            BitSet damaged = new BitSet();
            if (read instanceof ReadResult.Found<ByteBuf> found) {
                damaged = mismatches(chunk.offset(), found.data(), found.checksums());
                found.data().release();
            }
            if (term.isOver() || read instanceof ReadResult.Failed) {
                return;
            }
            if (damaged.isEmpty() || peers.isEmpty()) {
                finish(damaged);
            } else {
                fetch(peers.remove(), damaged);
            }
        });
    }

    void receive(QueryResult result, ByteBuf payload) {
        if (source != null) {
            source.receive(result, payload);
        }
    }

    void tick() {
        if (source != null) {
            source.tick();
        }
    }

    private void fetch(long peer, BitSet damaged) {
        int start = damaged.nextSetBit(0) * BLOCK_SIZE;
        ObjectRange range = ObjectRange.newBuilder()
                .setObject(Names.key(chunk.object()))
                .setOffset(start)
                .setLength(damaged.length() * BLOCK_SIZE - start)
                .build();
        source = new Source(term, peer, Urgency.AWAITED, this::verify, this::verify);
        source.ask(
                Query.newBuilder().setFetch(Fetch.newBuilder().addRanges(range).setSalvage(true)), (result, bytes) -> {
                    BitSet usable = unchangedSince(result.getPosition(), damaged);
                    if (!usable.equals(damaged) && ++racesLost <= MAX_RACES_LOST) {
                        peers.add(peer);
                    }
                    replace(usable, result.getPieces(0), bytes.getFirst());
                });
    }

    /** Those of the blocks that no mutation has touched between a peer's position and this copy's. */
    private BitSet unchangedSince(LogPosition position, BitSet blocks) {
        BitSet unchanged = new BitSet();
        if (!term.copy.passed(position)) {
            return unchanged;
        }
        Uncommitted later = new Uncommitted();
        for (long sequence = position.getSequence() + 1; sequence <= term.copy.sequence(); sequence++) {
            later.add(Objects.requireNonNull(term.copy.entry(sequence)));
        }
        ReadObject.Builder read = ReadObject.newBuilder()
                .setObject(ObjectName.newBuilder()
                        .setContent(chunk.object().content())
                        .setIndex(chunk.object().index())
                        .setGeneration(chunk.object().generation()))
                .setLength(BLOCK_SIZE);
        blocks.stream()
                .filter(block ->
                        later.on(read.setOffset(block * BLOCK_SIZE).build()).awaited() == 0)
                .forEach(unchanged::set);
        return unchanged;
    }

    private void replace(BitSet blocks, Piece piece, ByteBuf bytes) {
        ObjectStat stat = term.host.store.stat(chunk.object());
        if (stat == null || !term.host.store.hasSpaceFor(piece.getLength())) {
            verify();
            return;
        }
        blocks.andNot(mismatches(piece.getOffset(), bytes, piece.getChecksums()));
        List<ObjectChange> writes = new ArrayList<>();
        for (int at = 0; at < piece.getLength(); at += BLOCK_SIZE) {
            long offset = (long) piece.getOffset() + at;
            if (blocks.get((int) (offset / BLOCK_SIZE))) {
                ByteBuf block = bytes.slice(at, Math.min(BLOCK_SIZE, piece.getLength() - at));
                writes.add(new ObjectChange.Write(
                        chunk.object(), offset, block, Checksums.of(offset, block), stat.stamp()));
            }
        }
        mendedBlocks += writes.size();
        if (writes.isEmpty()) {
            verify();
        } else {
            term.copy.commit(writes, List.of(), List.of(), term.ifCurrent(this::verify));
        }
    }

    private void finish(BitSet damaged) {
        if (mendedBlocks > 0) {
            Events.DAMAGE.warn(
                    "Mended " + mendedBlocks + " damaged blocks of object " + chunk.object() + " from other copies");
        }
        if (damaged.isEmpty()) {
            term.host.unmended.remove(chunk);
        } else if (term.host.unmended.add(chunk) && !Code.isShard(chunk.object().pool())) {
            // A shard has no other copy, and its node takes it from here.
            Events.DAMAGE.error("Cannot mend " + damaged.cardinality() + " damaged blocks of object " + chunk.object()
                    + ": no other copy has them");
        }
        onDone.accept(Checked.newBuilder()
                .setMendedBlocks(mendedBlocks)
                .addAllDamagedBlocks(damaged.stream().boxed().toList())
                .build());
    }

    /** The blocks that fail their checksums, numbered from the start of the object. */
    private static BitSet mismatches(int offset, ByteBuf data, ByteString checksums) {
        ByteBuffer expected = checksums.asReadOnlyByteBuffer();
        ByteBuffer actual = Checksums.of(offset, data).asReadOnlyByteBuffer();
        BitSet blocks = new BitSet();
        for (int block = offset / BLOCK_SIZE; actual.hasRemaining(); block++) {
            blocks.set(block, expected.getInt() != actual.getInt());
        }
        return blocks;
    }
}
