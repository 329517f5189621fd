package io.cairn.storage.store;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.ObjectId;
import io.netty.buffer.ByteBuf;
import io.netty.util.ReferenceCounted;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The contents of one disk: sparse, checksummed objects, and opaque records ordered by the unsigned bytes of their
 * keys.
 *
 * <p>A store belongs to one event loop. Every method is called on it, and every callback runs on it. Queries see all
 * earlier commits, durable or not.
 *
 * <p>An I/O error fails the store for good, and the listener given at opening hears of it once. From then on no commit
 * is reported durable, reads answer {@link ReadResult.Failed} and queries throw {@link java.io.UncheckedIOException}.
 */
public interface ObjectStore extends AutoCloseable {
    long MAX_OBJECT_LENGTH = 1L << 30;

    /** The most bytes that one write or one read may cover. */
    int MAX_TRANSFER_LENGTH = 32 << 20;

    /** Chosen at random when the disk was formatted. */
    UUID diskId();

    /**
     * Applies all the changes, in order and atomically. Commits become durable in the order they were made, so a crash
     * keeps a prefix of them, and an empty commit waits for all before it.
     *
     * <p>The caller keeps its references to buffers, but must not change their bytes: the store may retain them. The caller also bounds the commits it
     * has in flight; a store that falls behind pushes back by answering later.
     *
     * @param onDurable runs in commit order, and never before this method has returned
     */
    void commit(List<ObjectChange> changes, List<RecordChange> records, Runnable onDurable);

    @Nullable
    ObjectStat stat(ObjectId object);

    /**
     * Lists a pool's objects whose hash lies between the two given, inclusive. They are ordered by hash, content, index
     * and generation, all compared as unsigned numbers.
     *
     * @param after the last object of the previous page, which need not exist any more
     * @return fewer than {@code limit} objects only on the last page
     */
    List<ListedObject> list(int pool, long firstHash, long lastHash, @Nullable ObjectId after, int limit);

    /**
     * Reads a range as of this call, widened to 4 KiB borders and cut at the object's length. The bytes are not
     * verified. They come as {@link ByteBuf} and {@link io.netty.channel.FileRegion} parts for the transport to write
     * as they are, and the receiver releases each part.
     *
     * <p>A region is a window on a file, not a copy. If its range is overwritten or freed before the kernel has sent
     * it, the change may show through, and the bytes then fail their checksums.
     *
     * <p>The caller bounds the reads it has in flight.
     *
     * @param callback runs before this method returns if the bytes are at hand; reads may finish in any order
     */
    void read(ObjectId object, long offset, int length, Consumer<ReadResult<List<ReferenceCounted>>> callback);

    /** Like {@link #read}, but gives one buffer that matches its checksums, or {@link ReadResult.Damaged}. */
    void readVerified(ObjectId object, long offset, int length, Consumer<ReadResult<ByteBuf>> callback);

    /**
     * Like {@link #read}, but gives one buffer, which no later change shows in. It is for scrubbing and mending: the
     * bytes are not verified, and those that were not in the page cache do not stay there.
     */
    void readStored(ObjectId object, long offset, int length, Consumer<ReadResult<ByteBuf>> callback);

    @Nullable
    ByteString get(ByteString key);

    /** The first {@code limit} records in the range. */
    List<KeyValue> scan(KeyRange range, int limit);

    /** The size of the 4 KiB blocks that hold objects' bytes. Holes, records and the journal do not count. */
    long usedBytes();

    /** The same, for each pool that has any. */
    Map<Integer, Long> usedBytesByPool();

    long capacityBytes();

    /** The space left for writes. A reserve is kept beyond it, so that deleting works on a full disk. */
    long freeBytes();

    /** False if commits are waiting, and the device has finished nothing since the last call. A slow one says true. */
    boolean hasProgressed();

    /** Whether a write of this size should be accepted. {@link #commit} does not ask, and may use the reserve. */
    default boolean hasSpaceFor(long bytes) {
        return bytes <= freeBytes();
    }

    /**
     * Makes all commits durable and releases the disk. This blocks, and no callback runs afterwards. It may also be
     * called from another thread once the event loop has stopped.
     */
    @Override
    void close();
}
