package io.cairn.protocol.layout;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.Erasure;
import io.cairn.protocol.wire.ErrorCode;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A Reed-Solomon code, and where it keeps an object. The object is cut into {@code data} equal <em>shards</em>, end to
 * end, and {@code parity} more are computed from those. Any {@code data} of them give all the others.
 *
 * <p>The code's own pool is only a name. Each position has a pool of one replica, in which a shard has its object's name.
 */
public record Code(int data, int parity) {
    public static final int MAX_DATA = 16;
    public static final int MAX_PARITY = 4;

    /** Shorter shards would lose too much to padding, and cost more requests than they save space. */
    private static final int LEAST_SHARD_BYTES = 16 << 10;

    // A pool's id has a byte each for the data shards, the parity shards, and a position plus one.
    private static final int BYTE = 0xff;

    /** Refuses a code that no cluster can have with {@code EINVAL}. */
    public static Code of(Erasure erasure) throws CairnException {
        Code code = new Code(erasure.getData(), erasure.getParity());
        if (!code.isValid()) {
            throw new CairnException(
                    ErrorCode.EINVAL,
                    "a code has 2 to %d data shards, and 1 to %d parity shards but no more than it has data shards, so it cannot be %s"
                            .formatted(MAX_DATA, MAX_PARITY, code));
        }
        return code;
    }

    /** The code of a coded pool, or of a shard's. */
    public static Code of(int pool) {
        return new Code(pool >>> Short.SIZE, (pool >>> Byte.SIZE) & BYTE);
    }

    public static boolean isCoded(int pool) {
        return of(pool).isValid() && (pool & BYTE) == 0;
    }

    public static boolean isShard(int pool) {
        return of(pool).isValid() && positionOf(pool) >= 0 && positionOf(pool) < of(pool).width();
    }

    public static int positionOf(int shardPool) {
        return (shardPool & BYTE) - 1;
    }

    /** The objects that disks have of one: its shards in order, or else itself. */
    public static List<ObjectId> stored(ObjectId object) {
        if (!isCoded(object.pool())) {
            return List.of(object);
        }
        Code code = of(object.pool());
        return IntStream.range(0, code.width())
                .mapToObj(position -> code.shard(object, position))
                .toList();
    }

    public int width() {
        return data + parity;
    }

    public int pool() {
        return (data << Byte.SIZE | parity) << Byte.SIZE;
    }

    public int poolAt(int position) {
        return pool() + position + 1;
    }

    /** One shard of the object that this names, or is a shard of. */
    public ObjectId shard(ObjectId object, int position) {
        return new ObjectId(poolAt(position), object.content(), object.index(), object.generation());
    }

    /** The length of every shard of an object: whole blocks, with zeros past the object's end. */
    public int shardLength(int objectLength) {
        int row = data * Checksums.BLOCK_SIZE;
        return (objectLength + row - 1) / row * Checksums.BLOCK_SIZE;
    }

    /** Whether so many bytes are enough to gain by it. */
    public boolean suits(long bytes) {
        return bytes >= (long) data * LEAST_SHARD_BYTES;
    }

    public Erasure toErasure() {
        return Erasure.newBuilder().setData(data).setParity(parity).build();
    }

    @Override
    public String toString() {
        return data + "+" + parity;
    }

    private boolean isValid() {
        return data >= 2 && data <= MAX_DATA && parity >= 1 && parity <= Math.min(data, MAX_PARITY);
    }
}
