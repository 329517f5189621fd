package io.cairn.client;

import static java.util.stream.Collectors.toUnmodifiableMap;

import io.cairn.client.cluster.Chains;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The shard that has a path, and where the objects of a file are. Holes have no object.
 *
 * @param sites where the objects' nodes are, by name
 */
public record FileLocation(int shard, List<StoredObject> objects, Map<String, Site> sites) {
    /** A node's address and rack. */
    public record Site(String host, int port, String rack) {}

    /**
     * One object, and the nodes that serve it: in chain order, or of a coded one in the order of its shards, data first.
     *
     * @param offset where its first byte is in the file
     * @param length how many of the file's bytes it covers. In a striped file they do not lie together.
     * @param shared whether it is frozen, as by a snapshot, so that other files may show it too
     * @param erasure its code, such as {@code 4+2}, or empty if it is replicated
     */
    public record StoredObject(
            long index, long offset, long length, List<String> nodes, boolean shared, String erasure) {}

    public static FileLocation of(int shard, Content content, long size, ClusterMap map) {
        List<StoredObject> objects = new ArrayList<>();
        for (Range range : content.getWrittenList()) {
            for (long index = range.getStart(); index < range.getEnd(); index++) {
                ObjectId id = Generations.shown(content, index);
                List<String> nodes = Code.stored(id).stream()
                        .flatMap(part -> Chains.serving(map.groupOf(part)).stream())
                        .map(disk -> map.disks()
                                .getOrDefault(disk, Disk.getDefaultInstance())
                                .getNode())
                        .toList();
                long offset = Extent.position(content.getLayout(), index, 0);
                int length = Extent.lengthBefore(content.getLayout(), index, size);
                objects.add(new StoredObject(
                        index,
                        offset,
                        length,
                        nodes,
                        Generations.sharedAt(content, index) != null,
                        Code.isCoded(id.pool()) ? Code.of(id.pool()).toString() : ""));
            }
        }
        Map<String, Site> sites = objects.stream()
                .flatMap(object -> object.nodes().stream())
                .distinct()
                .map(name -> map.nodes().getOrDefault(name, Node.getDefaultInstance()))
                .collect(toUnmodifiableMap(
                        Node::getName, node -> new Site(node.getHost(), node.getPort(), node.getRack())));
        return new FileLocation(shard, List.copyOf(objects), sites);
    }
}
