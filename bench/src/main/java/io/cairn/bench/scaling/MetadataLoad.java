package io.cairn.bench.scaling;

import io.cairn.client.AsyncCairn;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.client.cluster.Futures;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Many lanes of calls on names, each with one call in flight. What they work on can change while they run. */
final class MetadataLoad implements AutoCloseable {
    /** As many as a client lets be in flight. */
    private static final int LANES_PER_CLIENT = 256;

    /** What each lane does, over and over. */
    enum Mix {
        /** Creates an empty file, looks at it twice and deletes it, so the tree keeps its size. */
        CYCLE,
        CREATE
    }

    private record Work(Mix mix, IntFunction<CairnPath> directoryOfLane) {}

    private final LongAdder calls = new LongAdder();
    private final AtomicLong names = new AtomicLong();
    private final CompletableFuture<Void> failure = new CompletableFuture<>();
    private final List<CompletableFuture<Void>> lanes = new ArrayList<>();
    private final List<AsyncCairn> clients;
    private volatile @Nullable Work work;

    MetadataLoad(List<Cairn> clients) {
        this.clients = clients.stream().map(Cairn::async).toList();
    }

    /** Starts the lanes, or gives them other work. */
    void aim(Mix mix, IntFunction<CairnPath> directoryOfLane) {
        work = new Work(mix, directoryOfLane);
        while (lanes.size() < clients.size() * LANES_PER_CLIENT) {
            lanes.add(new CompletableFuture<>());
            go(lanes.size() - 1, lanes.getLast());
        }
    }

    /** Returns once no call is in flight. */
    void pause() {
        work = null;
        lanes.forEach(CompletableFuture::join);
        lanes.clear();
    }

    long calls() throws IOException {
        if (failure.isDone()) {
            Futures.await(failure);
        }
        return calls.sum();
    }

    /** Calls a second, over so long from now. */
    double measure(Duration time) throws IOException, InterruptedException {
        long before = calls();
        long began = System.nanoTime();
        Thread.sleep(time);
        return (calls() - before) * 1e9 / (System.nanoTime() - began);
    }

    private void go(int lane, CompletableFuture<Void> ended) {
        Work now = work;
        if (now == null) {
            ended.complete(null);
            return;
        }
        AsyncCairn cairn = clients.get(lane / LANES_PER_CLIENT);
        CairnPath file = now.directoryOfLane().apply(lane).resolve("f" + names.incrementAndGet());
        CompletableFuture<?> step = counted(cairn.writeFile(file, new byte[0], CreateOptions.DEFAULT));
        if (now.mix() == Mix.CYCLE) {
            step = step.thenCompose(_ -> counted(cairn.stat(file)))
                    .thenCompose(_ -> counted(cairn.stat(file)))
                    .thenCompose(_ -> counted(cairn.delete(file)));
        }
        Futures.when(step, _ -> go(lane, ended), cause -> {
            failure.completeExceptionally(cause);
            ended.complete(null);
        });
    }

    private CompletableFuture<Void> counted(CompletableFuture<?> call) {
        return call.thenRun(calls::increment);
    }

    /** It does not wait, as the nodes may be gone. */
    @Override
    public void close() {
        work = null;
    }
}
