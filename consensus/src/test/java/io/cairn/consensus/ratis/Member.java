package io.cairn.consensus.ratis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Codec;
import io.cairn.consensus.Group;
import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.consensus.Transport;
import io.cairn.consensus.disk.GroupMemory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** A host with one group, and an owner that keeps text under numbers. */
final class Member implements LeadershipListener, AutoCloseable {
    static final int GROUP = 1;
    static final Table<String> TEXTS =
            Table.cached(1, Codec.of(text -> text.getBytes(UTF_8), bytes -> new String(bytes, UTF_8)));

    record Answer(Outcome outcome, String text) {}

    final String name;
    final Path directory;
    final GroupMemory memory = new GroupMemory();
    final RatisHost host;
    final Group group;
    final ExecutorService network = Executors.newSingleThreadExecutor();
    final ExecutorService owner = Executors.newSingleThreadExecutor();

    /** The latest leadership, which is kept after it is lost, as a careless owner would. */
    volatile Leadership leadership;

    private volatile boolean leads;

    Member(String name, Path directory, Set<String> founders, Transport transport) throws IOException {
        this.name = name;
        this.directory = directory.resolve("group-" + GROUP);
        host = new RatisHost(directory, name, transport, _ -> {}, memory);
        group = founders.isEmpty() ? host.join(GROUP) : host.found(GROUP, founders);
        group.start(owner, this);
    }

    @Override
    public void gained(Leadership gained) {
        leadership = gained;
        leads = true;
    }

    @Override
    public void lost() {
        leads = false;
    }

    /** A way round the leader's logic, to Ratis itself. */
    Requests ratis() {
        return ((RatisGroup) group).requests();
    }

    boolean leads() {
        return leads;
    }

    CompletableFuture<Answer> decide(Function<Transaction, String> decision) {
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        owner.execute(() -> {
            Transaction transaction = leadership.begin();
            String text = decision.apply(transaction);
            leadership.commit(transaction, outcome -> answer.complete(new Answer(outcome, text)));
        });
        return answer;
    }

    CompletableFuture<Answer> startPut(long key, String text) {
        return decide(transaction -> {
            transaction.put(TEXTS, Key.of(key), text);
            return text;
        });
    }

    CompletableFuture<Answer> startGet(long key) {
        return decide(transaction -> transaction.get(TEXTS, Key.of(key)));
    }

    void put(long key, String text) {
        assertThat(startPut(key, text).join().outcome()).isEqualTo(Outcome.COMMITTED);
    }

    String get(long key) {
        Answer answer = startGet(key).join();
        assertThat(answer.outcome()).isEqualTo(Outcome.COMMITTED);
        return answer.text();
    }

    String staleGet(long key) {
        return group.staleReader().get(TEXTS, Key.of(key));
    }

    @Override
    public void close() {
        host.close();
        network.close();
        owner.close();
        memory.close();
    }
}
