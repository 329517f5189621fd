package io.cairn.client;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.ClientLoop;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MakeDirectory;
import io.cairn.protocol.wire.MakeLink;
import io.cairn.protocol.wire.MakeSnapshot;
import io.cairn.protocol.wire.MakeSymlink;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Remove;
import io.cairn.protocol.wire.Rename;
import io.cairn.protocol.wire.Stat;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The calls of {@link Cairn} that bulk work needs, without the wait: many in flight share commits and syncs. Calls in
 * flight together take effect in any order. While 256 are in flight, the next one waits for room.
 *
 * <p>A future fails with a {@link io.cairn.protocol.CairnException}. It completes on the client's own thread, so its
 * callbacks must not block.
 */
public final class AsyncCairn {
    /** The most that {@link #readFile} and {@link #writeFile} take. Streams have no such limit. */
    public static final int MAX_FILE_BYTES = 1 << 20;

    private static final int MAX_CALLS = 256;

    private final Cluster cluster;
    private final Opener opener;
    private final Semaphore room = new Semaphore(MAX_CALLS);

    AsyncCairn(Cluster cluster, Opener opener) {
        this.cluster = cluster;
        this.opener = opener;
    }

    /** See {@link Cairn#stat}. */
    public CompletableFuture<FileStatus> stat(CairnPath path) {
        return stat(path, true);
    }

    /** See {@link Cairn#statLink}. */
    public CompletableFuture<FileStatus> statLink(CairnPath path) {
        return stat(path, false);
    }

    /** See {@link Cairn#createDirectory(CairnPath, int)}. */
    public CompletableFuture<FileStatus> createDirectory(CairnPath path, int mode) {
        return makeDirectory(path, mode, false);
    }

    /** See {@link Cairn#createSymbolicLink}. */
    public CompletableFuture<FileStatus> createSymbolicLink(CairnPath link, byte[] target) {
        MakeSymlink.Builder make =
                MakeSymlink.newBuilder().setLocation(link.location()).setTarget(ByteString.copyFrom(target));
        return change(new Action("create link", link), request().setMakeSymlink(make));
    }

    /** See {@link Cairn#createLink}. */
    public CompletableFuture<FileStatus> createLink(CairnPath link, CairnPath existing) {
        MakeLink.Builder make =
                MakeLink.newBuilder().setLocation(link.location()).setExisting(existing.location());
        return change(new Action("link", link, existing), request().setMakeLink(make));
    }

    /** See {@link Cairn#rename}. */
    public CompletableFuture<?> rename(CairnPath from, CairnPath to) {
        return rename(from, to, true);
    }

    /** See {@link Cairn#delete}. */
    public CompletableFuture<?> delete(CairnPath path) {
        return change(
                new Action("delete", path),
                request().setRemove(Remove.newBuilder().setLocation(path.location())));
    }

    /** See {@link Cairn#setAttributes}. */
    public CompletableFuture<FileStatus> setAttributes(CairnPath path, AttributeChange change) {
        return change(new Action("change", path), request().setSetAttributes(change.at(path)));
    }

    /** Creates a small file, whole and durable. The bytes are copied before this returns. */
    public CompletableFuture<FileStatus> writeFile(CairnPath path, byte[] content, CreateOptions options) {
        Action action = new Action("create", path);
        CreateFile create = options.at(path);
        if (content.length == 0) {
            return run(action, () -> opener.newFiles.createEmpty(create), FileStatus::new);
        }
        Supplier<CompletableFuture<Attributes>> store = () -> {
            if (content.length > MAX_FILE_BYTES) {
                return tooLarge();
            }
            ByteBuf data = Bytes.copyOf(ByteBuffer.wrap(content), content.length);
            return opener.newFiles.store(create, data);
        };
        return run(action, store, FileStatus::new);
    }

    /** Reads a small file. */
    public CompletableFuture<byte[]> readFile(CairnPath path) {
        Supplier<CompletableFuture<ByteBuf>> read =
                () -> opener.unnoticed(path, true).thenCompose(opened -> {
                    long size = opened.attributes().getSize();
                    return size > MAX_FILE_BYTES ? tooLarge() : opened.handle().read(0, (int) size);
                });
        return run(new Action("read", path), read, data -> {
            byte[] bytes = ByteBufUtil.getBytes(data);
            data.release();
            return bytes;
        });
    }

    CompletableFuture<FileStatus> makeDirectory(CairnPath path, int mode, boolean parents) {
        MakeDirectory.Builder make = MakeDirectory.newBuilder()
                .setLocation(path.location())
                .setMode(mode)
                .setParents(parents);
        return change(new Action("create directory", path), request().setMakeDirectory(make));
    }

    CompletableFuture<FileStatus> snapshot(CairnPath source, CairnPath target, boolean readOnly) {
        MakeSnapshot.Builder make = MakeSnapshot.newBuilder()
                .setSource(source.location())
                .setLocation(target.location())
                .setReadOnly(readOnly);
        return change(new Action("snapshot", source, target), request().setMakeSnapshot(make));
    }

    CompletableFuture<?> rename(CairnPath from, CairnPath to, boolean replace) {
        Rename.Builder rename = Rename.newBuilder()
                .setFrom(from.location())
                .setTo(to.location())
                .setReplace(replace);
        return change(new Action("move", from, to), request().setRename(rename));
    }

    CompletableFuture<FileStatus> change(Action action, MetadataRequest.Builder request) {
        return run(action, () -> cluster.metadata().change(request), AsyncCairn::statusOf);
    }

    private CompletableFuture<FileStatus> stat(CairnPath path, boolean follow) {
        MetadataRequest.Builder request =
                request().setStat(Stat.newBuilder().setLocation(path.location()).setFollow(follow));
        return run(new Action("access", path), () -> cluster.metadata().read(request), AsyncCairn::statusOf);
    }

    private <R, T> CompletableFuture<T> run(
            Action action, Supplier<CompletableFuture<R>> call, Function<R, T> convert) {
        // A callback cannot wait. What it starts takes the place of the call that has just ended, or goes uncounted.
        boolean counted = room.tryAcquire();
        if (!counted && !ClientLoop.isCurrent()) {
            room.acquireUninterruptibly();
            counted = true;
        }
        int taken = counted ? 1 : 0;
        CompletableFuture<T> result = new CompletableFuture<>();
        Futures.when(
                call.get(),
                reply -> {
                    room.release(taken);
                    result.complete(convert.apply(reply));
                },
                failure -> {
                    room.release(taken);
                    result.completeExceptionally(action.failed(failure));
                });
        return result;
    }

    private static MetadataRequest.Builder request() {
        return MetadataRequest.newBuilder();
    }

    private static FileStatus statusOf(MetadataReply reply) {
        return new FileStatus(reply.getAttributes());
    }

    private static <T> CompletableFuture<T> tooLarge() {
        return Futures.failed(ErrorCode.EFBIG, "this call takes at most 1 MiB. Use a stream for larger files.");
    }
}
