package io.cairn.node.dashboard;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import io.cairn.client.FileLocation;
import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ListDirectory;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Open;
import io.cairn.protocol.wire.Range;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The file browser's views, a page at a time. They show names and places, and never a file's bytes. */
final class FileViews {
    private static final int PAGE = 100;

    private final Supplier<Cluster> client;

    FileViews(Supplier<Cluster> client) {
        this.client = client;
    }

    /** The entries of the directory {@code path} whose names come {@code after} one. */
    CompletableFuture<Response> list(Query query) {
        ListDirectory.Builder list = ListDirectory.newBuilder()
                .setLocation(locationIn(query))
                .setAfter(query.bytes("after"))
                .setLimit(PAGE);
        return client.get()
                .metadata()
                .read(MetadataRequest.newBuilder().setList(list))
                .thenApply(reply -> Response.json(Json.of(reply.getPage())));
    }

    /** Where the objects of the file {@code path} are, {@code from} an index on. */
    CompletableFuture<Response> locate(Query query) throws CairnException {
        long from = query.number("from");
        Open.Builder open = Open.newBuilder().setLocation(locationIn(query)).setRead(true);
        return client.get()
                .metadata()
                .locate(MetadataRequest.newBuilder().setOpen(open))
                .thenCombine(client.get().fetchMap(), (opened, map) -> {
                    MetadataReply file = opened.reply();
                    Content page = pageOf(file.getContent(), from);
                    long size = file.getAttributes().getSize();
                    JsonObject json = new Gson()
                            .toJsonTree(FileLocation.of(opened.home(), page, size, map))
                            .getAsJsonObject();
                    json.addProperty("more", endOf(page) > 0 && endOf(page) < endOf(file.getContent()));
                    return Response.json(json);
                });
    }

    private static Location locationIn(Query query) {
        return Location.newBuilder()
                .setBase(Defaults.ROOT_INODE)
                .setPath(query.bytes("path"))
                .build();
    }

    /** The content as if only one page of its objects had been written. */
    private static Content pageOf(Content content, long from) {
        Content.Builder page = content.toBuilder().clearWritten();
        long room = PAGE;
        for (Range range : content.getWrittenList()) {
            long start = Math.max(from, range.getStart());
            long count = Math.min(room, range.getEnd() - start);
            if (count > 0) {
                page.addWritten(Range.newBuilder().setStart(start).setEnd(start + count));
                room -= count;
            }
        }
        return page.build();
    }

    private static long endOf(Content content) {
        return content.getWrittenCount() == 0
                ? 0
                : content.getWrittenList().getLast().getEnd();
    }
}
