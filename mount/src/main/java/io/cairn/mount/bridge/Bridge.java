package io.cairn.mount.bridge;

import io.cairn.client.behind.Loss;
import io.cairn.client.inode.CacheListener;
import io.cairn.client.inode.InodeClient;
import io.cairn.client.inode.InodeTree;
import io.cairn.mount.fuse.Call;
import io.cairn.mount.fuse.Device;
import io.cairn.mount.fuse.FileSystem;
import io.cairn.mount.fuse.Handshake;
import io.cairn.mount.fuse.MountPoint;
import io.cairn.mount.fuse.Operation;
import io.cairn.mount.fuse.Reply;
import io.cairn.protocol.wire.ClusterStatus;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Cairn as the kernel's file system. Nodes are inode numbers. All of it runs on the client's loop. */
public final class Bridge implements FileSystem, CacheListener {
    /**
     * Reading this extended attribute makes all of the mount's writes durable, and gives the id of its process. The
     * kernel checks no permission for it, so a mount with nothing to write answers while the cluster is down.
     */
    public static final String SYNC_ATTRIBUTE = "system.cairn.sync";

    private final InodeClient client;
    private final InodeTree tree;
    private final Failures failures;
    private final InodeCache inodeCache;
    private final NameCache nameCache;
    private final Places places;
    private final Namespace namespace;
    private final Inodes inodes;
    private final Directories directories;
    private final OpenFiles files;
    private final Contents contents;
    private final Xattrs xattrs;

    public Bridge(InodeClient client, Device device, MountPoint mount, boolean lazy, Consumer<String> log) {
        this.client = client;
        tree = client.tree();
        failures = new Failures(log);
        inodeCache = new InodeCache(client.loop(), device);
        nameCache = new NameCache(client.loop());
        places = new Places(client.loop(), mount, device.root());
        namespace = new Namespace(tree, inodeCache, nameCache, places);
        directories = new Directories(tree, namespace, places);
        files = new OpenFiles(tree, inodeCache, namespace, failures, lazy);
        inodes = new Inodes(tree, inodeCache, files);
        contents = new Contents(tree, inodeCache);
        xattrs = new Xattrs(tree, files);
    }

    @Override
    public void begin(Handshake kernel) {
        files.begin(kernel);
    }

    @Override
    public CompletableFuture<?> recalled(long inode) {
        return CompletableFuture.allOf(inodeCache.recall(inode), nameCache.recall(inode));
    }

    /** The kernel drops the inode itself. Invalidating it as it goes would be tried again and again. */
    @Override
    public void deleted(long inode) {
        inodeCache.distrust(inode);
    }

    /** Logs the changes that were written behind and then lost. */
    public void lost(Loss loss) {
        failures.lost(loss, places::describe);
    }

    @Override
    public CompletableFuture<Reply> serve(Call call, Operation operation) {
        return places.settle(call)
                .thenCompose(_ -> route(call, operation))
                .exceptionally(thrown -> failures.reply(operation.getClass().getSimpleName(), call.node(), thrown));
    }

    private CompletableFuture<Reply> route(Call call, Operation operation) {
        long node = call.node();
        return switch (operation) {
            case Operation.Lookup lookup -> namespace.lookup(call, lookup.name());
            case Operation.MakeDirectory make -> namespace.makeDirectory(call, make);
            case Operation.MakeSymlink make -> namespace.makeSymlink(call, make);
            case Operation.MakeNode make -> namespace.makeNode(call, make);
            case Operation.Link link -> namespace.link(call, link);
            case Operation.Remove remove -> namespace.remove(call, remove);
            case Operation.Rename rename -> namespace.rename(call, rename);

            case Operation.GetAttributes get -> inodes.get(node, get.withFile());
            case Operation.SetAttributes set -> inodes.set(call, set);
            case Operation.ReadLink _ -> inodes.readLink(node);

            case Operation.Create create -> files.create(call, create);
            case Operation.Open open -> files.open(call, open.flags());
            case Operation.Flush flush -> files.flush(flush);
            case Operation.Release release -> files.release(release.handle());

            case Operation.Read read -> contents.read(files.get(read.handle()), read);
            case Operation.Write write -> contents.write(call, files.get(write.handle()), write);
            case Operation.Allocate allocate -> contents.allocate(files.get(allocate.handle()), allocate);
            case Operation.Sync sync ->
                Replies.done(tree.sync(files.get(sync.handle()).handle()));
            case Operation.TestLock test -> files.get(test.handle()).locks().test(test);
            case Operation.SetLock set -> files.get(set.handle()).locks().set(call, set);

            case Operation.OpenDirectory _ -> directories.open(call);
            case Operation.ReadDirectory read -> directories.read(node, read);
            case Operation.SyncDirectory _ -> Replies.done(tree.syncDirectory(node));
            case Operation.ReleaseDirectory release -> directories.release(release.handle());

            case Operation.GetXattr get -> xattrs.get(node, get);
            case Operation.ListXattrs list -> xattrs.list(call, list.room());
            case Operation.SetXattr set -> xattrs.set(node, set);
            case Operation.RemoveXattr remove -> xattrs.remove(node, remove.name());

            case Operation.GetSpace _ -> client.briefStatus().thenApply(Bridge::space);
            case Operation.SyncAll _ -> Replies.done(tree.syncAll());
        };
    }

    /** What files can take up, where the cluster counts every copy. */
    private static Reply space(ClusterStatus status) {
        int copies = Math.max(1, status.getReplicas());
        return new Reply.Space(status.getCapacityBytes() / copies, status.getFreeBytes() / copies);
    }
}
