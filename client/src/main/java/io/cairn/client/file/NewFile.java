package io.cairn.client.file;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.AbandonContent;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.GrantObjects;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.PlanCreate;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.WrittenContent;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A file that is written from its start before it has a name. The first commit creates it with name, attributes and
 * size together, so it appears whole or not at all. Later writes are in place.
 */
public final class NewFile implements Destination {
    private static final int MOST_GRANTED_AT_ONCE = 16;

    private final Cluster cluster;
    private final CreateFile create;
    private final Layout layout;
    private @Nullable Content reserved;
    private long grantedObjects = 1;
    private @Nullable InPlace published;

    private NewFile(Cluster cluster, CreateFile create, Layout layout) {
        this.cluster = cluster;
        this.create = create;
        this.layout = layout;
    }

    /** Fails now, before any data is sent, if the file could not be created now. */
    public static CompletableFuture<NewFile> plan(Cluster cluster, CreateFile create) {
        return cluster.metadata()
                .ask(MetadataRequest.newBuilder()
                        .setPlanCreate(PlanCreate.newBuilder().setCreate(create)))
                .thenApply(reply -> new NewFile(cluster, create, reply.getLayout()));
    }

    /** Creates a file that fits one write, without blocking. Takes over the data. */
    public static CompletableFuture<MetadataReply> store(Cluster cluster, CreateFile create, ByteBuf data) {
        CompletableFuture<MetadataReply> created = data.isReadable()
                ? plan(cluster, create).thenCompose(file -> file.store(data))
                : cluster.metadata().change(MetadataRequest.newBuilder().setCreateFile(create));
        return created.whenComplete((reply, thrown) -> data.release());
    }

    @Override
    public Content prepare(long position) throws IOException {
        if (published != null) {
            return published.prepare(position);
        }
        Content content = reserved != null ? reserved : Futures.await(reserve());
        if (Extent.at(layout, position, 1).index() >= grantedObjects) {
            // Ahead of need, since the window drains while this waits.
            Range objects = Ranges.of(grantedObjects, grantedObjects + Math.min(grantedObjects, MOST_GRANTED_AT_ONCE));
            GrantObjects.Builder grant = GrantObjects.newBuilder()
                    .setReservedContent(content.getId())
                    .setObjects(objects);
            Futures.await(cluster.metadata().change(MetadataRequest.newBuilder().setGrantObjects(grant)));
            grantedObjects = objects.getEnd();
        }
        return content;
    }

    @Override
    public void commit(long start, long end) throws IOException {
        if (published == null) {
            published = new InPlace(new OpenFile(cluster, Futures.await(publish(end))));
        } else if (start < end) {
            published.commit(start, end);
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // If this fails, the content is purged when the session ends.
    public void abandon() {
        if (published == null && reserved != null) {
            cluster.metadata()
                    .change(MetadataRequest.newBuilder()
                            .setAbandonContent(AbandonContent.newBuilder().setContent(reserved.getId())));
        }
    }

    private CompletableFuture<MetadataReply> store(ByteBuf data) {
        int size = data.readableBytes();
        return reserve()
                .thenCompose(content -> ContentObjects.write(cluster, content, 0, data.retain(), false)
                        .thenCompose(written -> publish(size)))
                .whenComplete((reply, thrown) -> {
                    if (thrown != null) {
                        abandon();
                    }
                });
    }

    private CompletableFuture<Content> reserve() {
        return cluster.metadata().reserveContent(layout.getPool()).thenApply(id -> {
            reserved = Content.newBuilder().setId(id).setLayout(layout).build();
            return reserved;
        });
    }

    private CompletableFuture<MetadataReply> publish(long size) {
        CreateFile.Builder whole = create.toBuilder();
        if (reserved != null) {
            whole.setContent(WrittenContent.newBuilder()
                    .setId(reserved.getId())
                    .setLayout(layout)
                    .setSize(size));
        }
        return cluster.metadata().change(MetadataRequest.newBuilder().setCreateFile(whole));
    }
}
