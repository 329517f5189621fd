package io.cairn.system.moves;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.Policy;
import io.cairn.protocol.wire.ProvideShard;
import io.cairn.protocol.wire.SetPolicy;
import io.cairn.protocol.wire.Shard;
import io.cairn.system.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Prints how long a large directory takes to move while files are made in it. Times depend on the machine. */
@Tag("slow")
class MoveScaleTest {
    private static final int FILES = Integer.getInteger("cairn.files", 200_000);
    private static final int BATCH = 2000;
    private static final CairnPath TREE = CairnPath.of("/tree");

    private final AtomicInteger made = new AtomicInteger();

    @Test
    void aLargeDirectoryMovesUnderAWriter(@TempDir Path home) throws Exception {
        try (TestCluster cluster =
                        TestCluster.start(home, Integer.getInteger("cairn.nodes", 3), "-XX:TieredStopAtLevel=4");
                Cluster raw = Cluster.connect(cluster.options().loadCredential(), Duration.ofSeconds(60), false)) {
            Cairn cairn = cluster.connect();
            cairn.createDirectory(TREE);
            NodeRequest.Builder second = NodeRequest.newBuilder()
                    .setProvideShard(ProvideShard.newBuilder().setId(2));
            raw.askAnyNode(second.build(), Shard.parser()).join();
            long start = System.nanoTime();
            while (made.get() < FILES) {
                IntStream.range(0, BATCH).mapToObj(_ -> create(raw)).toList().forEach(CompletableFuture::join);
            }
            report("making the files took", System.nanoTime() - start);

            AtomicBoolean done = new AtomicBoolean();
            FutureTask<Long> longestCreate = new FutureTask<>(() -> createUntil(done, raw));
            new Thread(longestCreate).start();
            start = System.nanoTime();
            SetPolicy.Builder pin = SetPolicy.newBuilder()
                    .setLocation(at(TREE.toString()))
                    .setPolicy(Policy.newBuilder().setPin(2));
            raw.metadata()
                    .change(MetadataRequest.newBuilder().setSetPolicy(pin))
                    .join();
            cairn.awaitRelayout(TREE, _ -> {});
            report("moving them took", System.nanoTime() - start);
            done.set(true);
            report("the longest create meanwhile took", longestCreate.get());

            assertThat(cairn.locate(TREE).shard()).isEqualTo(2);
            assertThat(cairn.usage(TREE).files()).isEqualTo(made.get());
            assertThat(cairn.list(TREE).toList().size()).isEqualTo(made.get());
        }
    }

    private long createUntil(AtomicBoolean done, Cluster raw) {
        long longest = 0;
        while (!done.get()) {
            long start = System.nanoTime();
            create(raw).join();
            longest = Math.max(longest, System.nanoTime() - start);
        }
        return longest;
    }

    private CompletableFuture<?> create(Cluster raw) {
        CreateFile.Builder create = CreateFile.newBuilder()
                .setLocation(at("%s/file-%08d".formatted(TREE, made.getAndIncrement())))
                .setMode(0644);
        return raw.metadata().change(MetadataRequest.newBuilder().setCreateFile(create));
    }

    private static Location.Builder at(String path) {
        return Location.newBuilder().setBase(Defaults.ROOT_INODE).setPath(ByteString.copyFromUtf8(path));
    }

    private static void report(String what, long nanos) {
        System.out.printf("Moves: %s %.3f s%n", what, nanos / 1e9);
    }
}
