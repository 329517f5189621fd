package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.ErrorCode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Lays parts of a tree out anew at random, and leaves the moves running. */
final class Scattering {
    private Scattering() {}

    static void scatter(TestCluster cluster, TestClient client, String path) {
        Answer found = client.call("lstat " + path);
        if (!found.hasReply()) {
            return;
        }
        long inode = found.getReply().getAttributes().getInode();
        List<Integer> shards = new ArrayList<>(
                IntStream.rangeClosed(1, cluster.shards.size()).boxed().toList());
        Collections.shuffle(shards, cluster.random);
        if (found.getReply().getAttributes().getType() == Attributes.Type.DIRECTORY && cluster.random.nextInt(3) > 0) {
            int count = cluster.random.nextBoolean() ? 1 : 2 + cluster.random.nextInt(shards.size() - 1);
            Answer queued =
                    client.call("move_directory { path: '%s' shards: %s }".formatted(path, shards.subList(0, count)));
            assertThat(queued.getFailure().getCode()).isNotIn(ErrorCode.EIO, ErrorCode.INTERNAL, ErrorCode.MALFORMED);
        } else if (cluster.random.nextInt(3) == 0) {
            Placing.split(cluster, inode, shards.subList(0, 2 + cluster.random.nextInt(shards.size() - 1)));
        } else if (inode != Defaults.ROOT_INODE) {
            Placing.move(cluster, inode, shards.getFirst());
        }
    }
}
