package io.cairn.client.file;

import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Forgotten;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.PlanCreate;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;

/** Files that are written before they have a name, and so appear whole or not at all. For any thread. */
public final class NewFiles {
    /** A file is born where its content is reserved, which should be the shard that will have its name. */
    public record Plan(Layout layout, int shard) {}

    private final Backend backend;
    private final OpenFiles files;

    public NewFiles(Backend backend, OpenFiles files) {
        this.backend = backend;
        this.files = files;
    }

    /** Fails now, before any data is sent, if the file could not be created now. */
    public CompletableFuture<Plan> plan(CreateFile create) {
        return backend.router()
                .locate(MetadataRequest.newBuilder()
                        .setPlanCreate(PlanCreate.newBuilder().setCreate(create)))
                .thenApply(answer -> new Plan(answer.reply().getLayout(), answer.shard()));
    }

    /** The file gets its name at the handle's first sync or close. */
    public CompletableFuture<FileHandle> begin(CreateFile create, Plan plan) {
        Layout layout = plan.layout();
        return backend.submit(() -> backend.session(plan.shard())
                .thenCompose(session -> Forgotten.renewing(
                        session.reserveContent(layout.getPool())
                                .thenApply(content -> files.openUnborn(
                                                session, content, layout, Birth.hidden(create), true)
                                        .asStream(new StreamLock())),
                        () -> {
                            session.ended();
                            return begin(create, plan);
                        })));
    }

    /** With no bytes to write first, it needs no reserved content, no lease and no handle. */
    public CompletableFuture<Attributes> createEmpty(CreateFile create) {
        return backend.router()
                .change(MetadataRequest.newBuilder().setCreateFile(create))
                .thenApply(MetadataReply::getAttributes);
    }

    /** Creates a file with all its bytes, which it takes over. */
    public CompletableFuture<Attributes> store(CreateFile create, ByteBuf data) {
        return plan(create)
                .thenCompose(plan -> begin(create, plan))
                .thenCompose(handle -> handle.write(0, data.retain())
                        .exceptionallyCompose(thrown -> Futures.ended(handle.abort())
                                .thenCompose(aborted -> CompletableFuture.failedFuture(thrown)))
                        .thenCompose(written -> handle.close())
                        .thenApply(closed -> handle.lastKnownAttributes()))
                .whenComplete((created, thrown) -> data.release());
    }
}
