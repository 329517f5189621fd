package io.cairn.client.file;

import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.InFlight;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Keeps reads that take several requests apart from whatever could change the file between those. */
final class ReadGate {
    private final InFlight reads = new InFlight();
    private CompletableFuture<?> open = Futures.done();

    CompletableFuture<?> opened() {
        return open;
    }

    CompletableFuture<Void> readsEnded() {
        return reads.idle();
    }

    CompletableFuture<ByteBuf> pass(CompletableFuture<ByteBuf> read) {
        return reads.add(read);
    }

    /** For one caller at a time. */
    CompletableFuture<Void> closedFor(Supplier<CompletableFuture<Void>> work) {
        CompletableFuture<Void> done = reads.idle().thenCompose(idle -> work.get());
        open = done.isDone() ? done : Futures.ended(done);
        return done;
    }
}
