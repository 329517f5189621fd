package io.cairn.client;

import static io.cairn.client.cluster.Futures.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cairn.client.check.Check;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.check.CheckSummary;
import io.cairn.client.check.Finding;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.ContentObjects;
import io.cairn.client.file.FileHandle;
import io.cairn.client.file.NewFiles;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.wire.BeginTruncate;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.GetUsage;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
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
    private final Opener opener;
    private final AsyncCairn async;

    private Cairn(Cluster cluster, ClientOptions options) {
        this.cluster = cluster;
        this.opener = new Opener(cluster, options);
        this.async = new AsyncCairn(cluster, opener);
    }

    /** Connects with {@link ClientOptions#defaults}. */
    public static Cairn connect() throws IOException {
        return connect(ClientOptions.defaults());
    }

    /** Returns once a node has accepted the credential. */
    public static Cairn connect(ClientOptions options) throws IOException {
        return new Cairn(options.connect(), options);
    }

    /** With a credential that is in no file, in place of the one that the options name. */
    public static Cairn connect(Credential credential, ClientOptions options) throws IOException {
        return new Cairn(Cluster.connect(credential, options.timeout(), options.staleOk()), options);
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
        CreateFile create = options.at(path);
        NewFiles.Plan plan = new Action("create", path).await(opener.newFiles.plan(create));
        return new CairnOutputStream(
                path, () -> opener.newFiles.begin(create, plan), () -> opener.newFiles.createEmpty(create));
    }

    /** As {@link #create}, but the empty file appears at once. That takes one more commit if anything is written. */
    public CairnOutputStream createVisible(CairnPath path, CreateOptions options) throws IOException {
        FileHandle handle = new Action("create", path)
                .await(opener.createStream(options.at(path)), late -> Futures.background(late.close()));
        return new CairnOutputStream(path, handle, 0);
    }

    /** Continues a file from its present end. {@code EBUSY} while another stream writes it. For several writers at once, use {@link #appender}. */
    public CairnOutputStream append(CairnPath path) throws IOException {
        FileHandle handle =
                Opener.await(path, opener.existing(path, false, true, true)).handle();
        CompletableFuture<Long> size = handle.becomeStream();
        try {
            return new CairnOutputStream(path, handle, new Action("append to", path).await(size));
        } catch (IOException e) {
            Futures.after(size, () -> Futures.background(handle.abort()));
            throw e;
        }
    }

    /** Opens a file to add records to, and creates it if it is missing. */
    public RecordAppender appender(CairnPath path) throws IOException {
        FileHandle handle = opener.handleOf(path, Access.CREATE, CreateOptions.DEFAULT, false);
        try {
            return new RecordAppender(path, handle, new Action("open", path).await(handle.layout()));
        } catch (IOException e) {
            Futures.background(handle.close());
            throw e;
        }
    }

    /** Opens a file to be read in order. */
    public CairnInputStream read(CairnPath path) throws IOException {
        return new CairnInputStream(path, Opener.await(path, opener.forStream(path)));
    }

    /** Opens a file to be read from a position, and on as it grows. */
    public Follower follow(CairnPath path, long position) throws IOException {
        if (position < 0) {
            throw new Action("follow", path).failed(new CairnException(ErrorCode.EINVAL, "the position is negative"));
        }
        return new Follower(path, Opener.await(path, opener.existing(path, true, false, false)), position);
    }

    /** Opens a file to be read and written at any position. */
    public CairnFile open(CairnPath path, Access access) throws IOException {
        return open(path, access, CreateOptions.DEFAULT);
    }

    /** The options give the mode and time of a file that this creates. */
    public CairnFile open(CairnPath path, Access access, CreateOptions options) throws IOException {
        return new CairnFile(path, opener.handleOf(path, access, options, false), access);
    }

    /**
     * As {@link #open}, but the file buffers and caches even while others write it. The program says when to catch up,
     * with {@link CairnFile#propagate} and {@link CairnFile#synchronize}.
     */
    public CairnFile openLazy(CairnPath path, Access access) throws IOException {
        return new CairnFile(path, opener.handleOf(path, access, CreateOptions.DEFAULT, true), access);
    }

    /** Shortens a file, or extends it with a hole. */
    public void truncate(CairnPath path, long size) throws IOException {
        BeginTruncate.Builder begin =
                BeginTruncate.newBuilder().setLocation(path.location()).setSize(size);
        Action action = new Action("truncate", path);
        MetadataReply begun = action.await(
                cluster.metadata().change(MetadataRequest.newBuilder().setBeginTruncate(begin)));
        action.await(ContentObjects.finishTruncate(cluster.backend(), begun));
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

    /**
     * Makes a writable copy of a file or tree as it is at one instant. It returns at once and shares the data until
     * either side writes. Only the source's owner may, and the target must not exist.
     */
    public FileStatus snapshot(CairnPath source, CairnPath target) throws IOException {
        return await(async.snapshot(source, target, false));
    }

    /** As {@link #snapshot}, but any change to the copy fails with {@code EROFS}. {@link #deleteTree} deletes it. */
    public FileStatus snapshotReadOnly(CairnPath source, CairnPath target) throws IOException {
        return await(async.snapshot(source, target, true));
    }

    /** Deletes a file, a link or an empty directory. It goes to the {@link #trash}, unless a policy says not to. */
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

    /**
     * What a file or tree holds, at once and exactly for all that has been synced or closed. A symbolic link in the last
     * place is not followed.
     */
    public Usage usage(CairnPath path) throws IOException {
        GetUsage.Builder get = GetUsage.newBuilder().setPath(path.location().getPath());
        return Usage.of(new Action("access", path)
                .await(cluster.metadata().ask(MetadataRequest.newBuilder().setGetUsage(get)))
                .getTotals());
    }

    public Trash trash() {
        return new Trash(cluster);
    }

    /** Events, traces and slow operations. */
    public Monitor monitor() {
        return new Monitor(cluster);
    }

    /** The policy in force at a directory. Of a file, it shows the layout that the file has now. */
    public DirectoryPolicy policy(CairnPath path) throws IOException {
        return new PolicyCalls(cluster).get(path);
    }

    /**
     * Sets the parts that are given, at and below a directory, and gives the policy now in force. Files that exist
     * follow it in the background. A replica count that the cluster has too few nodes for is {@code EINVAL}.
     */
    public DirectoryPolicy setPolicy(CairnPath directory, DirectoryPolicy policy) throws IOException {
        return new PolicyCalls(cluster).set(directory, policy);
    }

    /** How far the files at and below a path have come in following their policy. */
    public RelayoutProgress relayoutProgress(CairnPath path) throws IOException {
        return new PolicyCalls(cluster).progress(path);
    }

    /** Waits, without a time limit, until each of them does or has been set aside. The watcher is told on the way. */
    public RelayoutProgress awaitRelayout(CairnPath path, Consumer<RelayoutProgress> watcher) throws IOException {
        return new PolicyCalls(cluster).await(path, watcher);
    }

    /** Where a path's metadata and bytes are now. */
    public FileLocation locate(CairnPath path) throws IOException {
        return Locator.locate(cluster, path);
    }

    /** Drains and removes nodes. */
    public Nodes nodes() {
        return new Nodes(cluster);
    }

    /** What the manager does about load. Only administrators may ask. */
    public Balancing balancing() {
        return new Balancing(cluster);
    }

    public Users users() {
        return new Users(cluster);
    }

    /** The cluster's health, nodes and space. */
    public ClusterStatus status() throws IOException {
        return await(cluster.status());
    }

    /** As {@link #status}, without nodes and problems. It is cheap at any size, but may be some seconds old. */
    public ClusterStatus briefStatus() throws IOException {
        return await(cluster.briefStatus());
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

    /**
     * Fails the calls in flight. Files that are still open get 3 s to commit what they have buffered, and new files that
     * were never synced do not appear.
     */
    @Override
    public void close() {
        cluster.closeAfter(opener::settleAll);
    }
}
