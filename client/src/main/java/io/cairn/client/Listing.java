package io.cairn.client;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Entry;
import io.cairn.protocol.wire.ListDirectory;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Page;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A directory's entries in the byte order of their names, fetched a page ahead. An entry that stays in the directory is
 * given exactly once, whatever happens to the others. It holds nothing that needs closing. For one thread at a time.
 */
public final class Listing {
    private static final int PAGE_ENTRIES = 1024;

    private final Cluster cluster;
    private final Action action;
    private Page page;
    private int index;
    private @Nullable CompletableFuture<Page> nextPage;

    Listing(Cluster cluster, CairnPath path, Location location) throws IOException {
        this.cluster = cluster;
        this.action = new Action("list", path);
        this.page = action.await(fetch(cluster, location, ByteString.EMPTY));
        fetchAhead();
    }

    /** The next entry, or null after the last. */
    public @Nullable DirectoryEntry next() throws IOException {
        while (index == page.getEntriesCount()) {
            if (nextPage == null) {
                return null;
            }
            page = action.await(nextPage);
            index = 0;
            fetchAhead();
        }
        Entry entry = page.getEntries(index++);
        return new DirectoryEntry(action.path().resolve(entry.getName()), new FileStatus(entry.getAttributes()));
    }

    /** All remaining entries, in memory. */
    public List<DirectoryEntry> toList() throws IOException {
        List<DirectoryEntry> entries = new ArrayList<>();
        for (DirectoryEntry entry = next(); entry != null; entry = next()) {
            entries.add(entry);
        }
        return entries;
    }

    private void fetchAhead() {
        nextPage = null;
        if (page.getMore()) {
            // By inode, so that renaming the directory does not disturb the listing.
            Location directory = Locations.of(page.getDirectory());
            nextPage = fetch(
                    cluster,
                    directory,
                    page.getEntries(page.getEntriesCount() - 1).getName());
        }
    }

    private static CompletableFuture<Page> fetch(Cluster cluster, Location location, ByteString after) {
        ListDirectory.Builder list =
                ListDirectory.newBuilder().setLocation(location).setAfter(after).setLimit(PAGE_ENTRIES);
        return cluster.metadata()
                .read(MetadataRequest.newBuilder().setList(list))
                .thenApply(MetadataReply::getPage);
    }
}
