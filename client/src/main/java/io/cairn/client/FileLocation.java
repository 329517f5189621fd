package io.cairn.client;

import io.cairn.client.cluster.Chains;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Range;
import java.util.ArrayList;
import java.util.List;

/** The shard that has a path, and where the objects of a file are. Holes have no object. */
public record FileLocation(int shard, List<StoredObject> objects) {
    /**
     * One object, and the nodes that serve it, in chain order.
     *
     * @param offset where its first byte is in the file
     * @param length how many of the file's bytes it covers. In a striped file they do not lie together.
     * @param shared whether a snapshot has frozen it, so that other files may show it too
     */
    public record StoredObject(long index, long offset, long length, List<String> nodes, boolean shared) {}

    static FileLocation of(int shard, Content content, long size, ClusterMap map) {
        List<StoredObject> objects = new ArrayList<>();
        for (Range range : content.getWrittenList()) {
            for (long index = range.getStart(); index < range.getEnd(); index++) {
                List<String> nodes = Chains.serving(map.groupOf(Generations.shown(content, index))).stream()
                        .map(disk -> map.disks()
                                .getOrDefault(disk, Disk.getDefaultInstance())
                                .getNode())
                        .toList();
                long offset = Extent.position(content.getLayout(), index, 0);
                int length = Extent.lengthBefore(content.getLayout(), index, size);
                objects.add(
                        new StoredObject(index, offset, length, nodes, Generations.sharedAt(content, index) != null));
            }
        }
        return new FileLocation(shard, List.copyOf(objects));
    }
}
