package io.cairn.protocol.layout;

/**
 * The name of one piece of a file's content.
 *
 * @param pool the redundancy policy that the object is stored under
 * @param content the id of the file's content, which is never reused
 * @param index the object's place in the file
 * @param generation which layer of the content this is
 */
public record ObjectId(int pool, long content, long index, long generation) {
    /** The leading bits pick the placement group. All generations share it, so copy-on-write stays on one disk. */
    public long hash() {
        return StableHash.of(content, index);
    }

    public ObjectId inGeneration(long other) {
        return new ObjectId(pool, content, index, other);
    }

    /** Names the object's generation among those of all content. */
    public long layer() {
        return Generations.layer(content, generation);
    }

    @Override
    public String toString() {
        return "%d/%x.%d.%d".formatted(pool, content, index, generation);
    }
}
