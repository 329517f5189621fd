package io.cairn.client;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Router;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Stat;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Finds the shard that has a path's inode, and the nodes that have its bytes. */
final class Locator {
    private Locator() {}

    static FileLocation locate(Cluster cluster, CairnPath path) throws IOException {
        Stat.Builder stat = Stat.newBuilder().setLocation(path.location()).setFollow(true);
        Router.Answer found = new Action("access", path)
                .await(cluster.metadata().locate(MetadataRequest.newBuilder().setStat(stat)));
        if (found.reply().getAttributes().getType() != Attributes.Type.FILE) {
            return new FileLocation(found.home(), List.of(), Map.of());
        }
        Router.Answer opened =
                new Action("open", path).await(cluster.metadata().locate(Opener.opening(path, true, false)));
        MetadataReply file = opened.reply();
        return FileLocation.of(
                opened.home(), file.getContent(), file.getAttributes().getSize(), Futures.await(cluster.fetchMap()));
    }
}
