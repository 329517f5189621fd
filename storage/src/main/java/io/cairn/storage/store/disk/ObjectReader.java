package io.cairn.storage.store.disk;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.storage.store.ReadRange;
import io.cairn.storage.store.ReadResult;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers a read on the spot if its bytes are cached, and otherwise from a thread that may wait for the disk. */
final class ObjectReader implements AutoCloseable {
    private static final int THREADS = 8;

    interface Fetch<T> {
        @Nullable
        ReadResult<T> from(ReadPlan plan, boolean mayWait) throws IOException;
    }

    private final Contents contents;
    private final Pipeline pipeline;
    private final Supervisor supervisor;
    private final ThreadPoolExecutor threads = new ThreadPoolExecutor(
            THREADS, THREADS, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Supervisor.threads("read"));

    ObjectReader(Contents contents, Pipeline pipeline, Supervisor supervisor) {
        this.contents = contents;
        this.pipeline = pipeline;
        this.supervisor = supervisor;
        threads.allowCoreThreadTimeOut(true);
    }

    <T> void read(ObjectId id, long offset, int length, Fetch<T> fetch, Consumer<ReadResult<T>> callback) {
        supervisor.checkOpen();
        IOException failure = supervisor.failure();
        ReadResult<T> result;
        try {
            result = failure == null ? start(id, offset, length, fetch, callback) : new ReadResult.Failed<>(failure);
        } catch (IOException e) {
            result = new ReadResult.Failed<>(supervisor.fail(e));
        }
        if (result != null) {
            callback.accept(result);
        }
    }

    @Override
    public void close() {
        threads.close();
    }

    /** Gives the answer, or null if a thread will pass it to the callback. */
    private <T> @Nullable ReadResult<T> start(
            ObjectId id, long offset, int length, Fetch<T> fetch, Consumer<ReadResult<T>> callback) throws IOException {
        ObjectEntry entry = ObjectEntry.find(contents, id);
        if (entry == null) {
            return new ReadResult.Absent<>();
        }
        ReadRange range = ReadRange.covering(offset, length, entry.stat().length());
        ReadPlan plan = new ReadPlan(contents, id, entry, range);
        ReadResult<T> cached = fetch.from(plan, false);
        if (cached == null) {
            fetchLater(plan, fetch, callback);
        }
        return cached;
    }

    private <T> void fetchLater(ReadPlan plan, Fetch<T> fetch, Consumer<ReadResult<T>> callback) {
        long generation = pipeline.hold();
        plan.retain();
        threads.execute(() -> {
            ReadResult<T> result = fetchWaiting(plan, fetch);
            supervisor.post(
                    () -> {
                        pipeline.release(generation);
                        callback.accept(result);
                    },
                    () -> discard(result));
        });
    }

    private <T> ReadResult<T> fetchWaiting(ReadPlan plan, Fetch<T> fetch) {
        try {
            return Objects.requireNonNull(fetch.from(plan, true));
        } catch (IOException | RuntimeException | Error e) {
            return new ReadResult.Failed<>(supervisor.fail(e));
        } finally {
            plan.release();
        }
    }

    private static void discard(ReadResult<?> result) {
        if (result instanceof ReadResult.Found<?> found) {
            List<?> parts = found.data() instanceof List<?> list ? list : List.of(found.data());
            parts.forEach(ReferenceCountUtil::release);
        }
    }
}
