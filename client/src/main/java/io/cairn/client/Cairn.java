package io.cairn.client;

import static io.cairn.client.cluster.Futures.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cairn.client.check.Check;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.check.CheckSummary;
import io.cairn.client.check.Finding;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.file.ContentObjects;
import io.cairn.client.file.NewFile;
import io.cairn.client.file.OpenFile;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.GetStatus;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.Open;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/**
 * A connection to a Cairn cluster. One is enough for a program: any number of threads may share it.
 *
 * <pre>{@code
 * try (Cairn cairn = Cairn.connect()) {
 *     try (OutputStream out = cairn.create(CairnPath.of("/hello.txt"))) {
 *         out.write("Hello".getBytes(UTF_8));
 *     }
 * }
 * }</pre>
 *
 * <p>A change is durable when its call returns, and takes effect once however often it had to be retried. Calls follow
 * the rules of their Linux namesakes, and fail with a {@link CairnException} whose code is the errno. {@code
 * UNAVAILABLE} means that the cluster did not answer within the time-out, so a change may or may not have been made.
 */
public final class Cairn implements AutoCloseable {
    private static final int DIRECTORY_MODE = 0755;

    private final Cluster cluster;
    private final AsyncCairn async;

    private Cairn(Cluster cluster) {
        this.cluster = cluster;
        this.async = new AsyncCairn(cluster);
    }

    /** Connects with {@link ClientOptions#defaults}. */
    public static Cairn connect() throws IOException {
        return connect(ClientOptions.defaults());
    }

    /** Returns once a node has accepted the credential. */
    public static Cairn connect(ClientOptions options) throws IOException {
        Cluster cluster = new Cluster(options.loadCredential(), options.timeout(), options.staleOk());
        try {
            await(cluster.fetchMap());
        } catch (IOException e) {
            cluster.close();
            throw e;
        }
        return new Cairn(cluster);
    }

    /** The same connection, for many calls at once. */
    public AsyncCairn async() {
        return async;
    }

    /** Starts a new file, which appears at the stream's first sync or close. Fails if the name exists. */
    public CairnOutputStream create(CairnPath path) throws IOException {
        return create(path, CreateOptions.DEFAULT);
    }

    public CairnOutputStream create(CairnPath path, CreateOptions options) throws IOException {
        return new CairnOutputStream(
                path, cluster, new Action("create", path).await(NewFile.plan(cluster, options.at(path))));
    }

    /** Opens a file to be read in order. */
    public CairnInputStream read(CairnPath path) throws IOException {
        return new CairnInputStream(path, openExisting(path, true, false));
    }

    /** Opens a file to be read and written at any position. */
    public CairnFile open(CairnPath path, Access access) throws IOException {
        OpenFile file = access == Access.CREATE
                ? openOrCreate(path)
                : openExisting(path, access != Access.WRITE, access != Access.READ);
        return new CairnFile(path, cluster, file, access);
    }

    /** Shortens a file, or extends it with a hole. */
    public void truncate(CairnPath path, long size) throws IOException {
        new Action("truncate", path).await(ContentObjects.truncate(cluster, path.location(), size));
    }

    /** The attributes of what a path leads to, through symbolic links. */
    public FileStatus stat(CairnPath path) throws IOException {
        return await(async.stat(path));
    }

    /** As {@link #stat}, but a symbolic link in the last place is not followed. */
    public FileStatus statLink(CairnPath path) throws IOException {
        return await(async.statLink(path));
    }

    /** Whether the name exists. A symbolic link does, wherever it points. */
    public boolean exists(CairnPath path) throws IOException {
        try {
            statLink(path);
            return true;
        } catch (CairnException e) {
            if (e.code() == ErrorCode.ENOENT || e.code() == ErrorCode.ENOTDIR) {
                return false;
            }
            throw e;
        }
    }

    public Listing list(CairnPath directory) throws IOException {
        return new Listing(cluster, directory, directory.location());
    }

    /** Shows a visitor a path and everything below it. Symbolic links are not followed. */
    public void walk(CairnPath top, TreeVisitor visitor) throws IOException {
        new TreeWalk(cluster, visitor).from(new DirectoryEntry(top, statLink(top)));
    }

    /** Creates a directory with mode 0755. */
    public void createDirectory(CairnPath path) throws IOException {
        createDirectory(path, DIRECTORY_MODE);
    }

    public void createDirectory(CairnPath path, int mode) throws IOException {
        await(async.createDirectory(path, mode));
    }

    /** Creates a directory and its missing parents with mode 0755, unless it exists. */
    public void createDirectories(CairnPath path) throws IOException {
        createDirectories(path, DIRECTORY_MODE);
    }

    public void createDirectories(CairnPath path, int mode) throws IOException {
        await(async.makeDirectory(path, mode, true));
    }

    /** The target is stored as it is given. An absolute one starts at Cairn's root. */
    public void createSymbolicLink(CairnPath link, String target) throws IOException {
        await(async.createSymbolicLink(link, target.getBytes(UTF_8)));
    }

    /** Gives a file a further name. */
    public void createLink(CairnPath link, CairnPath existing) throws IOException {
        await(async.createLink(link, existing));
    }

    /** Moves a file or tree in one step. A file or an empty directory at the target is replaced. */
    public void rename(CairnPath from, CairnPath to) throws IOException {
        await(async.rename(from, to));
    }

    /** As {@link #rename}, but fails with {@code EEXIST} if the target exists. */
    public void renameWithoutReplacing(CairnPath from, CairnPath to) throws IOException {
        await(async.rename(from, to, false));
    }

    /** Deletes a file, a link or an empty directory. The space is freed in the background. */
    public void delete(CairnPath path) throws IOException {
        await(async.delete(path));
    }

    /** Deletes a path and everything below it, entry by entry. It deletes all it can before it throws a refusal. */
    public void deleteTree(CairnPath top) throws IOException {
        if (top.isRoot() || top.name().equals(".") || top.name().equals("..")) {
            throw new Action("delete", top)
                    .failed(new CairnException(
                            ErrorCode.EINVAL, "'/', '.' and '..' are refused. Name what to delete."));
        }
        TreeRemoval removal = new TreeRemoval(async);
        walk(top, removal);
        removal.finish();
    }

    public FileStatus setAttributes(CairnPath path, AttributeChange change) throws IOException {
        return await(async.setAttributes(path, change));
    }

    /** Where a path's metadata and bytes are now. */
    public FileLocation locate(CairnPath path) throws IOException {
        if (!stat(path).isFile()) {
            return new FileLocation(Defaults.ROOT_SHARD, List.of());
        }
        OpenFile.View file = openExisting(path, true, false).view();
        return FileLocation.of(Defaults.ROOT_SHARD, file.content(), file.size(), await(cluster.fetchMap()));
    }

    /** The cluster's health, nodes and space. */
    public ClusterStatus status() throws IOException {
        NodeRequest request = NodeRequest.newBuilder()
                .setGetStatus(GetStatus.getDefaultInstance())
                .build();
        return await(cluster.askAnyNode(request, ClusterStatus.parser()));
    }

    /**
     * Checks the namespace and every replica, as {@code cairn fsck} does. Only an administrator may.
     *
     * @param listener is given each finding as it is made, on this thread
     */
    public CheckSummary check(CheckOptions options, Consumer<Finding> listener) throws IOException {
        try {
            return new Check(cluster, options, status().getLostGroupsList(), listener).run();
        } catch (CairnException e) {
            throw new Action("check", CairnPath.ROOT).failed(e);
        }
    }

    /** Fails the calls in flight. Files that were being created and were never synced do not appear. */
    @Override
    public void close() {
        cluster.close();
    }

    private OpenFile openExisting(CairnPath path, boolean read, boolean write) throws IOException {
        Open.Builder open =
                Open.newBuilder().setLocation(path.location()).setRead(read).setWrite(write);
        MetadataRequest.Builder request = MetadataRequest.newBuilder().setOpen(open);
        return new OpenFile(
                cluster, new Action("open", path).await(cluster.metadata().read(request)));
    }

    private OpenFile openOrCreate(CairnPath path) throws IOException {
        CreateFile.Builder create = CreateOptions.DEFAULT.at(path).toBuilder().setIfExists(CreateFile.IfExists.OPEN);
        MetadataRequest.Builder request = MetadataRequest.newBuilder().setCreateFile(create);
        return new OpenFile(
                cluster, new Action("open", path).await(cluster.metadata().change(request)));
    }
}
