package io.cairn.client.check;

/**
 * What a whole check came to.
 *
 * @param inodes the files, directories, symbolic links and special files that it looked at
 * @param degradedObjects the objects that have some copies up, but fewer than they should
 * @param damagedFiles the inodes with a finding that {@linkplain Finding.Kind#isDamage is damage}
 * @param lostGroups the placement groups that are lost, and were not abandoned
 * @param abandonedGroups those that this check started again, empty
 */
public record CheckSummary(
        long inodes, long objects, long degradedObjects, long damagedFiles, int lostGroups, int abandonedGroups) {}
