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
    private final Backend backend;
    private final OpenFiles files;

    public NewFiles(Backend backend, OpenFiles files) {
        this.backend = backend;
        this.files = files;
    }

    /** Fails now, before any data is sent, if the file could not be created now. */
    public CompletableFuture<Layout> plan(CreateFile create) {
        return backend.ask(MetadataRequest.newBuilder()
                        .setPlanCreate(PlanCreate.newBuilder().setCreate(create)))
                .thenApply(MetadataReply::getLayout);
    }

    /** The file gets its name at the handle's first sync or close. */
    public CompletableFuture<FileHandle> begin(CreateFile create, Layout layout) {
        return backend.submit(() -> backend.session()
                .thenCompose(session -> Forgotten.renewing(
                        session.reserveContent(layout.getPool())
                                .thenApply(content ->
                                        files.openUnborn(session, content, layout, Birth.hidden(create), true)),
                        () -> {
                            session.ended();
                            return begin(create, layout);
                        })));
    }

    /** Creates a file with all its bytes, which it takes over. */
    public CompletableFuture<Attributes> store(CreateFile create, ByteBuf data) {
        return plan(create)
                .thenCompose(layout -> begin(create, layout))
                .thenCompose(handle -> handle.write(0, data.retain())
                        .exceptionallyCompose(thrown -> Futures.ended(handle.abort())
                                .thenCompose(aborted -> CompletableFuture.failedFuture(thrown)))
                        .thenCompose(written -> handle.close())
                        .thenApply(closed -> handle.lastKnownAttributes()))
                .whenComplete((created, thrown) -> data.release());
    }
}
