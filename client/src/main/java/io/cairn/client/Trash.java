package io.cairn.client;

import io.cairn.client.cluster.ShardClient;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.ScanTrash;
import io.cairn.protocol.wire.TrashPage;
import io.cairn.protocol.wire.TrashedItem;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** What has been deleted and can still be restored. An item is seen by its owner, its deleter and administrators. */
public final class Trash {
    /**
     * What a restore did.
     *
     * @param restored the files and directories that came back
     * @param kept the names below the path that stayed in the trash, since they are taken or may not be added
     * @param otherVersions the further items that had the path itself, which stay in the trash
     */
    public record Restoration(long restored, long kept, long otherVersions) {}

    private final ShardClient shard;

    Trash(ShardClient shard) {
        this.shard = shard;
    }

    /** Shows the items at and below a path: directory by directory, by name, and the newest of a name first. */
    public void list(CairnPath path, Consumer<TrashItem> listener) throws IOException {
        scan(new Action("list the trash of", path), false, (item, isTop) -> listener.accept(TrashItem.of(item)));
    }

    /**
     * Brings back what had a path, with all that was deleted below it and any deleted directories above it. Of each name,
     * the item that was deleted last comes back. Nothing is overwritten: a directory that exists gets the entries that it
     * lacks. If it is interrupted, calling it again brings back the rest.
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
        return scan(new Action("purge", path), true, (item, isTop) -> {});
    }

    /** Purges all that the caller sees: for an administrator, everybody's. Space returns in the background. */
    public long empty() throws IOException {
        return purge(CairnPath.ROOT);
    }

    private Restoration restore(CairnPath path, OptionalLong version) throws IOException {
        Action action = new Action("restore", path);
        TreeRestoration restoration = new TreeRestoration(shard, action, version);
        scan(action, false, restoration::consider);
        return restoration.run();
    }

    /** The visitor is told whether an item has the path itself. */
    private long scan(Action action, boolean purge, BiConsumer<TrashedItem, Boolean> visitor) throws IOException {
        ScanTrash.Builder scan = ScanTrash.newBuilder()
                .setPath(action.path().location().getPath())
                .setPurge(purge);
        long count = 0;
        TrashPage page;
        do {
            page = action.await(shard.ask(MetadataRequest.newBuilder().setScanTrash(scan)))
                    .getTrash();
            for (TrashedItem item : page.getItemsList()) {
                visitor.accept(item, item.getPath().equals(page.getPath()));
            }
            count += page.getItemsCount();
            scan.setAfter(page.getNext());
        } while (page.hasNext());
        return count;
    }
}
