package io.cairn.bench.scaling;

import com.google.protobuf.ByteString;
import io.cairn.bench.contender.CairnCluster;
import io.cairn.bench.rig.Cgroups;
import io.cairn.bench.rig.Site;
import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.BalanceReport;
import io.cairn.protocol.wire.BalanceSettings;
import io.cairn.protocol.wire.BalanceStep;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.MoveDirectory;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.ProvideShard;
import io.cairn.protocol.wire.SetShardMembers;
import io.cairn.protocol.wire.Shard;
import io.cairn.protocol.wire.ShardStatus;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Four local nodes, each with the same quota of processor time, and a load on their metadata. Balancing starts off. */
final class QuotaCluster implements Closeable {
    static final int NODES = 4;
    static final int SUBTREES = 16;
    private static final int MOST_WARM_UP_ROUNDS = 12;

    /** One for each node, since a single client cannot keep four shards busy. */
    private static final int CLIENTS = NODES;

    private final Deque<Closeable> parts = new ArrayDeque<>();
    private final Site site;
    private final LocalCluster nodes;
    private final double quota;
    private final Cgroups cgroups;
    private final Cluster raw;
    private final Cairn cairn;
    private final MetadataLoad load;

    QuotaCluster(Site site, List<String> nodeOptions, double quota, int members)
            throws IOException, InterruptedException {
        this.site = site;
        this.quota = quota;
        this.nodes = new LocalCluster(CairnCluster.home(site), nodeOptions);
        try {
            cgroups = Cgroups.open();
            parts.push(nodes::down);
            parts.push(cgroups);
            nodes.up(LocalCluster.Options.DEFAULT.nodes(NODES).port(site.port(0)));
            raw = nodes.clientOptions().connect();
            parts.push(raw::close);
            List<Cairn> clients = new ArrayList<>();
            while (clients.size() < CLIENTS) {
                clients.add(Cairn.connect(nodes.clientOptions().withCaching(false)));
                parts.push(clients.getLast()::close);
            }
            cairn = clients.getFirst();
            load = new MetadataLoad(clients);
            parts.push(load::close);
            prepare(members);
        } catch (IOException | InterruptedException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private void prepare(int members) throws IOException, InterruptedException {
        balance(false);
        cairn.setPolicy(CairnPath.ROOT, DirectoryPolicy.NONE.withTrash(Duration.ZERO));
        Futures.await(raw.askAnyNode(
                NodeRequest.newBuilder()
                        .setSetShardMembers(SetShardMembers.newBuilder().setMembers(members))
                        .build(),
                Shard.parser()));
        while (shards().getFirst().getMembersCount() != members) {
            Thread.sleep(100);
        }
    }

    MetadataLoad load() {
        return load;
    }

    List<ShardStatus> shards() throws IOException {
        return cairn.status().getShardsList();
    }

    /** Makes a directory with subtrees in it, and gives that of each lane. */
    IntFunction<CairnPath> subtrees(String top) throws IOException {
        List<CairnPath> all = IntStream.range(0, SUBTREES)
                .mapToObj(each -> CairnPath.of(top + "/" + each))
                .toList();
        for (CairnPath subtree : all) {
            cairn.createDirectories(subtree);
        }
        return lane -> all.get(lane % SUBTREES);
    }

    /** As {@link #subtrees}, pinned to these shards in turn. */
    IntFunction<CairnPath> pinned(String top, List<Integer> shards) throws IOException {
        IntFunction<CairnPath> subtrees = subtrees(top);
        for (int each = 0; each < SUBTREES; each++) {
            cairn.setPolicy(subtrees.apply(each), DirectoryPolicy.NONE.withPin(shards.get(each % shards.size())));
        }
        return subtrees;
    }

    /** Founds a shard for each node, and has them share a directory's names. */
    void split(CairnPath directory) throws IOException {
        MoveDirectory.Builder move = MoveDirectory.newBuilder().setPath(ByteString.copyFrom(directory.toBytes()));
        for (int shard = 1; shard <= NODES; shard++) {
            NodeRequest request = NodeRequest.newBuilder()
                    .setProvideShard(ProvideShard.newBuilder().setId(shard))
                    .build();
            Futures.await(raw.askAnyNode(request, Shard.parser()));
            move.addShards(shard);
        }
        Futures.await(raw.metadata().change(MetadataRequest.newBuilder().setMoveDirectory(move)));
    }

    /** Gives the latest steps. */
    List<BalanceStep> balance(boolean on) throws IOException {
        NodeRequest request = NodeRequest.newBuilder()
                .setBalance(BalanceSettings.newBuilder().setOn(on))
                .build();
        return Futures.await(raw.askAnyNode(request, BalanceReport.parser())).getStepsList();
    }

    void liftQuotas() throws IOException {
        cgroups.lift();
    }

    /** Runs the load with no quota until the nodes have compiled their code, and so get no faster. Then it imposes the quota. */
    void warmUp(Duration round) throws IOException, InterruptedException {
        liftQuotas();
        double before = load.measure(round);
        for (int rounds = 1; rounds < MOST_WARM_UP_ROUNDS; rounds++) {
            double rate = load.measure(round);
            if (rate < 1.05 * before) {
                break;
            }
            before = rate;
        }
        for (LocalNode node : nodes.nodes()) {
            cgroups.limit(node.name(), node.pid().orElseThrow(), quota);
        }
    }

    /** Has other programs compete for a node's quota, until the cluster is closed. */
    void crowd(String node) throws IOException {
        for (int each = 0; each < 4; each++) {
            Process rival = site.start("rival" + each, new ProcessBuilder("sh", "-c", "while :; do :; done"));
            parts.push(() -> rival.destroyForcibly().onExit().join());
            cgroups.limit(node, rival.pid(), quota);
        }
    }

    @Override
    public void close() throws IOException {
        if (!parts.isEmpty()) {
            try (Closeable _ = this) {
                parts.pop().close();
            }
        }
    }
}
