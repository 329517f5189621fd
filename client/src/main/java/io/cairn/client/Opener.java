package io.cairn.client;

import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.client.file.NewFiles;
import io.cairn.client.file.OpenFiles;
import io.cairn.client.file.StreamLock;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Open;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Opens files by path. */
final class Opener {
    final NewFiles newFiles;
    private final Cluster cluster;
    private final Holder holder;
    private final OpenFiles files;
    private final ClientOptions options;

    Opener(Cluster cluster, ClientOptions options) {
        this.cluster = cluster;
        this.options = options;
        holder = new Holder(cluster.backend(), inode -> Futures.done());
        files = new OpenFiles(holder, options.caching() ? OpenFiles.Caching.OPEN_FILES : OpenFiles.Caching.NOTHING);
        newFiles = new NewFiles(cluster.backend(), files);
    }

    /** An open file, and its attributes when it was opened. */
    record Opened(FileHandle handle, Attributes attributes) {}

    FileHandle handleOf(CairnPath path, Access access, CreateOptions how, boolean lazy) throws IOException {
        if (access != Access.CREATE && access != Access.CREATE_NEW) {
            return await(path, existing(path, access != Access.WRITE, access != Access.READ, lazy))
                    .handle();
        }
        CreateFile.Builder create = how.at(path).toBuilder()
                .setIfExists(access == Access.CREATE ? CreateFile.IfExists.OPEN : CreateFile.IfExists.FAIL);
        return new Action("open", path).await(orCreate(create.build(), lazy), late -> Futures.background(late.close()));
    }

    static Opened await(CairnPath path, CompletableFuture<Opened> opening) throws IOException {
        return new Action("open", path)
                .await(opening, late -> Futures.background(late.handle().close()));
    }

    CompletableFuture<Opened> forStream(CairnPath path) {
        return options.caching() ? existing(path, true, false, false) : unnoticed(path, true);
    }

    CompletableFuture<Opened> existing(CairnPath path, boolean read, boolean write, boolean lazy) {
        if (options.staleOk() && !write) {
            return unnoticed(path, lazy);
        }
        MetadataRequest.Builder request = opening(path, read, write).setWant(files.want());
        return cluster.backend()
                .submit(() -> holder.open(request)
                        .thenApply(reply -> new Opened(
                                files.open(reply.getAttributes().getInode(), write, lazy),
                                files.withOwnWrites(reply.getAttributes()))));
    }

    private CompletableFuture<FileHandle> orCreate(CreateFile create, boolean lazy) {
        return cluster.backend()
                .submit(() -> holder.change(creating(create)).thenApply(reply -> files.openCreated(reply, lazy)));
    }

    /** Makes an empty file, for an output stream. */
    CompletableFuture<FileHandle> createStream(CreateFile create) {
        StreamLock lock = new StreamLock();
        return cluster.backend()
                .submit(() -> holder.change(lock.takenBy(creating(create)))
                        .thenApply(reply -> files.openCreated(reply, true).asStream(lock)));
    }

    private MetadataRequest.Builder creating(CreateFile create) {
        return MetadataRequest.newBuilder()
                .setCreateFile(create.toBuilder().setWantBuffer(true))
                .setWant(files.want());
    }

    /** Takes no capability, so it needs no session and delays nobody. */
    CompletableFuture<Opened> unnoticed(CairnPath path, boolean lazy) {
        return cluster.backend()
                .submit(() -> cluster.metadata()
                        .read(opening(path, true, false))
                        .thenApply(reply -> new Opened(files.openUnnoticed(reply, lazy), reply.getAttributes())));
    }

    CompletableFuture<?> settleAll() {
        return files.settleAll();
    }

    static MetadataRequest.Builder opening(CairnPath path, boolean read, boolean write) {
        return MetadataRequest.newBuilder()
                .setOpen(Open.newBuilder()
                        .setLocation(path.location())
                        .setRead(read)
                        .setWrite(write));
    }
}
