package io.cairn.node.job;

import static io.cairn.client.cluster.Futures.await;
import static java.util.stream.Collectors.groupingBy;

import io.cairn.client.cluster.Chains;
import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.FindRetired;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Retired;
import io.cairn.protocol.wire.Shard;
import io.cairn.storage.StorageRole;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the objects that a purge missed, such as a write that arrived after it. Each node sweeps the groups that it
 * heads. An object goes only when the shard that handed out its layer says that this is retired, which is final.
 */
final class Sweep {
    private static final System.Logger LOG = System.getLogger(Sweep.class.getName());
    private static final int PAGE = 1024;
    private static final int LISTING_SECONDS = 30;
    private static final Duration PAUSE = Duration.ofMillis(250);

    private final StorageRole storage;
    private final Supplier<Cluster> cluster;

    Sweep(StorageRole storage, Supplier<Cluster> cluster) {
        this.storage = storage;
        this.cluster = cluster;
    }

    void run(ClusterMap map) throws IOException, InterruptedException {
        if (map.shards().values().stream().anyMatch(Shard::getKeepsGarbage)) {
            throw new IOException("deletion is suspended since a restore");
        }
        List<Long> ownDisks = storage.disks().stream()
                .filter(DiskReport::getUp)
                .map(DiskReport::getId)
                .toList();
        for (Group group : map.groups().values()) {
            List<Long> chain = Chains.serving(group);
            if (!chain.isEmpty() && !group.getReadOnly() && ownDisks.contains(chain.getFirst())) {
                sweep(
                        chain.getFirst(),
                        GroupId.decode(group.getId()),
                        map.shards().keySet());
            }
        }
    }

    private void sweep(long disk, GroupId group, Set<Integer> shards) throws IOException, InterruptedException {
        List<ObjectId> page = list(disk, group, null);
        while (!page.isEmpty()) {
            Set<Long> retired = retiredAmong(page, shards);
            List<ObjectId> orphans = page.stream()
                    .filter(object -> retired.contains(object.layer()))
                    .toList();
            if (!orphans.isEmpty()) {
                int swept = orphans.size()
                        - await(cluster.get().writer().delete(orphans)).size();
                LOG.log(Level.INFO, () -> "Swept " + swept + " objects of deleted files from group " + group);
            }
            Thread.sleep(PAUSE.multipliedBy(page.size()).dividedBy(PAGE));
            page = list(disk, group, page.getLast());
        }
    }

    private List<ObjectId> list(long disk, GroupId group, @Nullable ObjectId after) throws IOException {
        return await(storage.list(disk, group, after, PAGE).orTimeout(LISTING_SECONDS, TimeUnit.SECONDS));
    }

    private Set<Long> retiredAmong(List<ObjectId> objects, Set<Integer> shards) throws IOException {
        Map<Integer, List<Long>> byBirth =
                objects.stream().map(ObjectId::layer).distinct().collect(groupingBy(Births::shardOf));
        List<Long> unknown = new ArrayList<>();
        Set<Long> retired = new HashSet<>();
        for (Map.Entry<Integer, List<Long>> born : byBirth.entrySet()) {
            if (!shards.contains(born.getKey())) {
                unknown.addAll(born.getValue());
                continue;
            }
            FindRetired.Builder find = FindRetired.newBuilder().addAllContents(born.getValue());
            Retired answer = await(cluster.get()
                            .shard(born.getKey())
                            .decide(MetadataRequest.newBuilder().setFindRetired(find)))
                    .getRetired();
            retired.addAll(answer.getRetiredList());
            unknown.addAll(answer.getUnknownList());
        }
        if (!unknown.isEmpty()) {
            String example = Long.toHexString(unknown.getFirst());
            LOG.log(Level.WARNING, () -> "Keeping objects whose content no shard knows, such as " + example);
        }
        return retired;
    }
}
