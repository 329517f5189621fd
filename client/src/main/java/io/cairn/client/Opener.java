package io.cairn.client;

import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.client.file.NewFiles;
import io.cairn.client.file.OpenFiles;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Open;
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

    CompletableFuture<FileHandle> orCreate(CreateFile create, boolean lazy) {
        MetadataRequest.Builder request = MetadataRequest.newBuilder()
                .setCreateFile(create.toBuilder().setWantBuffer(true))
                .setWant(files.want());
        return cluster.backend()
                .submit(() -> holder.change(request).thenApply(reply -> files.openCreated(reply, lazy)));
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
