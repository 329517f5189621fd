package io.cairn.metadata.snapshot;

import io.cairn.consensus.Key;
import io.cairn.metadata.span.Want;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Unit;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.SharedRun;
import java.util.List;
import java.util.stream.Stream;

/** The counts of a file's objects stay in the shards that numbered them. Naming them at once saves a try for each. */
public final class ForeignCounts {
    private ForeignCounts() {}

    /** The locks for giving the content to one more file. */
    static List<Want> toShare(int shard, Content content) {
        // The copy's number is another in each try, so the whole family is locked.
        Want family =
                Want.page(Births.shardOf(content.getId()), Tables.FAMILIES, content.getId(), null, 1, Unit.Grip.LOCK);
        return content.getWrittenCount() == 0
                ? List.of()
                : foreign(shard, Stream.concat(layers(content, true), Stream.of(family)));
    }

    /** The locks for destroying a file. */
    public static List<Want> toRelease(int shard, long inode, Content content) {
        Stream<Want> member = content.getId() == inode
                ? Stream.empty()
                : Stream.of(Want.row(
                        Births.shardOf(content.getId()),
                        Tables.FAMILIES,
                        Key.of(content.getId(), inode),
                        Unit.Grip.LOCK));
        return foreign(shard, Stream.concat(layers(content, Generations.needsOwnRecord(inode, content)), member));
    }

    private static Stream<Want> layers(Content content, boolean withOwn) {
        return Stream.concat(
                        withOwn ? Stream.of(content.getGeneration()) : Stream.empty(),
                        content.getSharedList().stream().map(SharedRun::getGeneration))
                .map(generation -> Generations.layer(content.getId(), generation))
                .distinct()
                .map(layer -> Want.row(Births.shardOf(layer), Tables.LAYERS, Key.of(layer), Unit.Grip.LOCK));
    }

    private static List<Want> foreign(int shard, Stream<Want> wants) {
        return wants.filter(want -> want.shard() != shard).toList();
    }
}
