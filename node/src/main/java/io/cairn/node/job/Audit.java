package io.cairn.node.job;

import io.cairn.client.check.Cohort;
import io.cairn.client.check.Inodes;
import io.cairn.client.check.ObjectSurvey;
import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.ScannedInode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * Holds placement groups against the objects that inodes say must exist, and remembers what is lost. It covers the
 * inodes that were born in one shard, wherever they are now, so that none escapes by moving.
 */
final class Audit {
    private static final int MAX_REMEMBERED = 1000;
    private static final Duration PAUSE = Duration.ofMillis(250);

    /** What makes a group worth another look when it changes. */
    private record Standing(Set<Long> holders, long lostEpoch, boolean lost) {
        static Standing of(Group group, ClusterMap map) {
            return new Standing(Set.copyOf(group.getActiveDisksList()), group.getLostEpoch(), map.isLost(group));
        }
    }

    private final Cluster cluster;
    private final int shard;
    private final Set<Long> damagedFiles = ConcurrentHashMap.newKeySet();
    private final Map<Long, Standing> audited = new HashMap<>();
    private boolean overflowed;

    Audit(Cluster cluster, int shard) {
        this.cluster = cluster;
        this.shard = shard;
    }

    /** At least so many have lost objects. Any thread may ask. */
    int damagedFiles() {
        return damagedFiles.size();
    }

    /** Makes the next run cover every group. */
    void startOver() {
        audited.clear();
    }

    /** Covers the groups that have changed disks, or were split, lost or abandoned, since the last run. */
    void run(ClusterMap map) throws IOException, InterruptedException {
        recheck();
        Map<Long, Standing> due = new HashMap<>();
        map.groups().forEach((id, group) -> due.put(id, Standing.of(group, map)));
        audited.keySet().retainAll(due.keySet());
        due.entrySet().removeAll(audited.entrySet());
        if (!due.isEmpty()) {
            scan(object -> {
                Group group = map.groupOf(object);
                return group != null && due.containsKey(group.getId());
            });
            audited.putAll(due);
        }
    }

    private void scan(Predicate<ObjectId> wanted) throws IOException, InterruptedException {
        ObjectSurvey survey = new ObjectSurvey(cluster, false, wanted);
        Inodes inodes = Inodes.ofAllShards(cluster);
        Cohort born = inodes.bornIn(shard);
        for (List<ScannedInode> page = born.nextPage(); !page.isEmpty(); page = born.nextPage()) {
            survey.run(page, object -> {
                if (object.isLost() && !damagedFiles.contains(object.inode()) && object.isStillNeeded(inodes)) {
                    remember(object.inode());
                }
            });
            Thread.sleep(PAUSE);
        }
    }

    private void remember(long inode) {
        if (damagedFiles.size() < MAX_REMEMBERED) {
            damagedFiles.add(inode);
        } else {
            overflowed = true;
        }
    }

    /** Forgets the files that have been deleted, have their objects back, or whose loss was accepted. */
    private void recheck() throws IOException {
        if (damagedFiles.isEmpty()) {
            return;
        }
        Inodes inodes = Inodes.ofAllShards(cluster);
        List<ScannedInode> files = new ArrayList<>();
        for (long inode : damagedFiles) {
            inodes.find(inode).ifPresent(files::add);
        }
        Set<Long> stillDamaged = new HashSet<>();
        new ObjectSurvey(cluster, false, _ -> true).run(files, object -> {
            if (object.isLost()) {
                stillDamaged.add(object.inode());
            }
        });
        damagedFiles.retainAll(stillDamaged);
        if (overflowed && damagedFiles.isEmpty()) {
            overflowed = false;
            startOver();
        }
    }
}
