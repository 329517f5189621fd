package io.cairn.client;

import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.wire.ScanTrash;
import io.cairn.protocol.wire.TrashedItem;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** What has been deleted and can still be restored. An item is seen by its owner, its deleter and administrators. */
public final class Trash {
    /**
     * What a restore did.
     *
     * @param restored the files and directories that came back
     * @param kept the names below the path that stayed in the trash, since they are taken or may not be added
     * @param otherVersions the further items that had the path itself, which stay in the trash
     * @param movedTo where the item came back, or the first one below the path, if a directory has been renamed since
     */
    public record Restoration(long restored, long kept, long otherVersions, Optional<CairnPath> movedTo) {}

    private final Cluster cluster;

    Trash(Cluster cluster) {
        this.cluster = cluster;
    }

    /**
     * Shows the items at and below a path: directory by directory, by name, and the newest of a name
     * first. If there are none, it shows those that were there before a directory was renamed.
     */
    public void list(CairnPath path, Consumer<TrashItem> listener) throws IOException {
        Action action = new Action("list the trash of", path);
        Consumer<TrashedItem> visitor = item -> listener.accept(TrashItem.of(item));
        if (scan(action, ScanTrash.newBuilder(), visitor) == 0 && !path.isRoot()) {
            scan(action, ScanTrash.newBuilder().setByFormerPath(true), visitor);
        }
    }

    /**
     * Brings back what had a path, with all that was deleted below it and any deleted directories above it. Of each name,
     * the item that was deleted last comes back. Nothing is overwritten: a directory that exists gets the entries that it
     * lacks. If it is interrupted, calling it again brings back the rest. What was deleted from a directory that has been
     * renamed since is found by either path, and returns to that directory.
     *
     * @throws CairnException {@code ENOENT} if the trash has nothing there; {@code EEXIST} if all its names are taken
     */
    public Restoration restore(CairnPath path) throws IOException {
        return restore(path, OptionalLong.empty());
    }

    /** As the other, for the item of this path that has a certain {@link TrashItem#version}. */
    public Restoration restore(CairnPath path, long version) throws IOException {
        return restore(path, OptionalLong.of(version));
    }

    /** Deletes every version at and below a path for good, and says how many items that was. */
    public long purge(CairnPath path) throws IOException {
        return scan(new Action("purge", path), ScanTrash.newBuilder().setPurge(true), item -> {});
    }

    /** Purges all that the caller sees: for an administrator, everybody's. Space returns in the background. */
    public long empty() throws IOException {
        return purge(CairnPath.ROOT);
    }

    private Restoration restore(CairnPath path, OptionalLong version) throws IOException {
        Action action = new Action("restore", path);
        TreeRestoration restoration = new TreeRestoration(cluster, action, version);
        scan(action, ScanTrash.newBuilder(), restoration::consider);
        if (restoration.isEmpty()) {
            scan(action, ScanTrash.newBuilder().setByFormerPath(true), restoration::considerMoved);
        }
        return restoration.run();
    }

    private long scan(Action action, ScanTrash.Builder scan, Consumer<TrashedItem> visitor) throws IOException {
        scan.setPath(action.path().location().getPath());
        return TrashCursor.merge(cluster, action, scan, visitor);
    }
}
