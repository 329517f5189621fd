package io.cairn.client;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Remove;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Deletes what a walk shows it, with many deletions in flight. As rm does, it goes on after a refusal. */
final class TreeRemoval implements TreeVisitor {
    /** A directory that is being emptied. The first level stands for the top entry's parent. */
    private static final class Level {
        final long inode;
        CompletableFuture<?> emptied = Futures.done();

        Level(long inode) {
            this.inode = inode;
        }
    }

    private final AsyncCairn async;
    private long top;
    private final Deque<Level> levels = new ArrayDeque<>();
    private final AtomicReference<@Nullable CairnException> firstFailure = new AtomicReference<>();

    TreeRemoval(AsyncCairn async) {
        this.async = async;
        levels.push(new Level(0));
    }

    @Override
    public void visit(DirectoryEntry entry) throws IOException {
        CairnException failure = firstFailure.get();
        if (failure != null && failure.code() == ErrorCode.UNAVAILABLE) {
            throw failure;
        }
        if (entry.status().isDirectory()) {
            top = levels.size() == 1 ? entry.status().inode() : top;
            levels.push(new Level(entry.status().inode()));
        } else {
            removeAfter(Futures.done(), entry);
        }
    }

    @Override
    public void leave(DirectoryEntry directory) {
        removeAfter(levels.pop().emptied, directory);
    }

    @Override
    public void failed(DirectoryEntry directory, IOException failure) {
        note(CairnException.from(failure));
    }

    /** Waits for the last deletion, and throws the first failure. */
    void finish() throws IOException {
        Futures.await(levels.element().emptied);
        CairnException failure = firstFailure.get();
        if (failure != null) {
            throw failure;
        }
    }

    private void removeAfter(CompletableFuture<?> ready, DirectoryEntry entry) {
        Level parent = levels.element();
        Location location = levels.size() == 1
                ? entry.path().location()
                : Locations.of(parent.inode, ByteString.copyFrom(entry.path().nameBytes()));
        MetadataRequest.Builder remove = MetadataRequest.newBuilder()
                .setRemove(Remove.newBuilder().setLocation(location).setTree(levels.size() == 1 ? 0 : top));
        CompletableFuture<Void> ended = new CompletableFuture<>();
        Futures.when(
                ready.thenCompose(done -> async.change(new Action("delete", entry.path()), remove)),
                removed -> ended.complete(null),
                failure -> {
                    note(failure);
                    ended.complete(null);
                });
        parent.emptied = CompletableFuture.allOf(parent.emptied, ended);
    }

    private void note(CairnException failure) {
        boolean alreadyGone = failure.code() == ErrorCode.ENOENT || failure.code() == ErrorCode.ESTALE;
        if (!alreadyGone) {
            firstFailure.compareAndSet(null, failure);
        }
    }
}
