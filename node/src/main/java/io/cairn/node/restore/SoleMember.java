package io.cairn.node.restore;

import io.cairn.client.cluster.Futures;
import io.cairn.consensus.Codec;
import io.cairn.consensus.GroupHost;
import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.consensus.disk.GroupMemory;
import io.cairn.consensus.ratis.RatisHost;
import io.cairn.metadata.backup.RestoredShards;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.RowPage;
import io.cairn.protocol.wire.StoredRow;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntPredicate;

/** A new Raft group of one member, with no network, that is filled before its node opens it. For one thread. */
final class SoleMember implements Closeable {
    private static final Codec<byte[]> BYTES = Codec.of(bytes -> bytes, bytes -> bytes);

    private final ExecutorService executor = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("restore").daemon().factory());
    private final Path directory;

    private final GroupHost host;
    private final CompletableFuture<Leadership> leadership = new CompletableFuture<>();

    SoleMember(Path directory, int id, String name, GroupMemory memory) throws IOException {
        this.directory = directory;
        this.host = new RatisHost(
                directory,
                name,
                (_, _) -> Futures.failed(ErrorCode.UNAVAILABLE, "there is no other member"),
                this::stop,
                memory);
        try {
            host.found(id, Set.of(name)).start(executor, new LeadershipListener() {
                @Override
                public void gained(Leadership gained) {
                    leadership.complete(gained);
                }

                @Override
                public void lost() {}
            });
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Stores rows as they were exported, but only of the tables that are kept. */
    void load(RowPage page, IntPredicate keeps) throws IOException {
        Iterator<StoredRow> rows = page.getRowsList().stream()
                .filter(row -> keeps.test(tableOf(row)))
                .iterator();
        while (rows.hasNext()) {
            commit(transaction -> {
                while (rows.hasNext() && transaction.writtenBytes() < Transaction.MAX_BYTES / 2) {
                    StoredRow row = rows.next();
                    transaction.put(
                            Table.uncached(tableOf(row), BYTES),
                            Key.of(row.getKey().substring(1).toByteArray()),
                            row.getValue().toByteArray());
                }
                return true;
            });
        }
    }

    /** A leader keeps its last commit's values as they were put, so one more must follow before those are decoded. */
    void finishLoading() throws IOException {
        commit(transaction -> {
            transaction.delete(Table.uncached(1, BYTES), Key.of("no such row"));
            return true;
        });
    }

    /** Returns what the change gave, once it is durable. */
    <T> T commit(RestoredShards.Change<T> change) throws IOException {
        Leadership leader = Futures.await(leadership);
        CompletableFuture<T> result = new CompletableFuture<>();
        executor.execute(() -> {
            try {
                Transaction transaction = leader.begin();
                T value = change.make(transaction);
                leader.commit(transaction, outcome -> {
                    if (outcome == Outcome.COMMITTED) {
                        result.complete(value);
                    } else {
                        result.completeExceptionally(cannotWrite("see that its disk has space"));
                    }
                });
            } catch (IOException | RuntimeException e) {
                result.completeExceptionally(e);
            }
        });
        return Futures.await(result);
    }

    private void stop(Throwable cause) {
        leadership.completeExceptionally(cannotWrite(String.valueOf(cause.getMessage())));
    }

    private CairnException cannotWrite(String why) {
        return new CairnException(ErrorCode.EIO, "cannot write " + directory + ": " + why);
    }

    private static int tableOf(StoredRow row) {
        return Byte.toUnsignedInt(row.getKey().byteAt(0));
    }

    @Override
    public void close() throws IOException {
        try {
            host.close();
        } finally {
            executor.close();
        }
    }
}
