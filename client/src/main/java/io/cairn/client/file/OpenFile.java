package io.cairn.client.file;

import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Open;
import java.util.concurrent.CompletableFuture;

/**
 * What a client last learned about a file. It may be out of date, which is safe: the objects refuse or cut short
 * whatever a truncate has overtaken, and then the shard is asked again.
 */
public final class OpenFile {
    /** The file at one moment. */
    public record View(Attributes attributes, Content content) {
        public long size() {
            return attributes.getSize();
        }
    }

    final Cluster cluster;
    final long inode;
    private volatile View view;

    public OpenFile(Cluster cluster, MetadataReply opened) {
        this.cluster = cluster;
        this.inode = opened.getAttributes().getInode();
        this.view = new View(opened.getAttributes(), opened.getContent());
    }

    public View view() {
        return view;
    }

    public Location location() {
        return Location.newBuilder().setBase(inode).build();
    }

    /** Asks the shard, which for a stale-ok client may mean a follower. */
    public CompletableFuture<View> refresh() {
        return cluster.metadata().read(reopening()).thenApply(this::learn);
    }

    /** Asks the shard's leader. */
    public CompletableFuture<View> confirm() {
        return cluster.metadata().ask(reopening()).thenApply(this::learn);
    }

    /** It asks for no access: permission was checked at the open, and a later chmod does not take it away. */
    private MetadataRequest.Builder reopening() {
        return MetadataRequest.newBuilder().setOpen(Open.newBuilder().setLocation(location()));
    }

    View learn(MetadataReply reply) {
        View learned = new View(reply.getAttributes(), reply.getContent());
        view = learned;
        return learned;
    }
}
