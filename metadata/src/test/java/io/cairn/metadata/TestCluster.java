package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Key;
import io.cairn.consensus.Table;
import io.cairn.consensus.memory.MemoryGroup;
import io.cairn.metadata.host.Peers;
import io.cairn.metadata.scope.Job;
import io.cairn.metadata.session.Request;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Answer;
import io.cairn.metadata.stored.PeerRequest;
import io.cairn.metadata.stored.Question;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Several shards on one loop. A seed decides in which order messages arrive and logs commit, and which messages are lost
 * or repeated.
 */
final class TestCluster {
    private static final long SECOND = Duration.ofSeconds(1).toNanos();
    private static final long MILLISECOND = Duration.ofMillis(1).toNanos();
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    final TestLoop loop = new TestLoop();
    final Random random;
    final List<TestShard> shards = new ArrayList<>();

    /** The share of messages that are lost, and of those that arrive again up to three seconds later. */
    double loss;

    double repetition;

    /** The share of messages that take up to 50 ms, in which much else happens. */
    double slowness;

    /** Whether the shards measure their load and sweep, which a test that places strays by hand does not want. */
    boolean balances;

    /** Calls from one shard to another, so far. */
    int peerCalls;

    /** The shards whose nodes have a map from before any later shard was added. */
    final Set<Integer> lagging = new HashSet<>();

    private final List<Runnable> inFlight = new ArrayList<>();
    private final Set<Integer> cutOff = new HashSet<>();
    private @Nullable Hold hold;
    private long nextTick = SECOND;

    TestCluster(int count, long seed) {
        random = new Random(seed);
        for (int id = 1; id <= count; id++) {
            shards.add(new TestShard(id, loop, peersOf(id, count)));
        }
    }

    TestShard shard(int id) {
        return shards.get(id - 1);
    }

    /** One attempt over the network. It may be answered twice, or never. */
    void send(int shard, Identity caller, MetadataRequest request, Consumer<Answer> respond) {
        transmit(() -> shard(shard)
                .gate
                .admit(new Request(caller, request, answer -> transmit(() -> respond.accept(answer)))));
    }

    /** Stops, or restores, all messages between this shard and the others. Clients still reach it. */
    void cutOff(int shard, boolean cut) {
        if (cut) {
            cutOff.add(shard);
        } else {
            cutOff.remove(shard);
        }
    }

    /** Holds up the next call of a kind from one shard to another. */
    Hold hold(int from, int to, Predicate<PeerRequest> kind) {
        hold = new Hold(this, from, to, request -> kind.test(PeerRequest.parseFrom(request.getPeer())));
        return hold;
    }

    /** As {@link #hold}, for a question. */
    Hold holdQuestion(int from, int to, Predicate<Question> kind) {
        hold = new Hold(this, from, to, request -> kind.test(Question.parseFrom(request.getConsult())));
        return hold;
    }

    /** The leader dies, with or without the batch that it had in the log, and the next one comes after a while. */
    void crash(int shard, boolean replicated, Duration election) {
        MemoryGroup group = shard(shard).group;
        if (group.leader().isEmpty()) {
            return;
        }
        if (replicated) {
            group.deposeAfterReplicating();
        } else {
            group.depose();
        }
        loop.after(election.toNanos(), group::elect);
    }

    void crashAny() {
        crash(1 + random.nextInt(shards.size()), random.nextBoolean(), Duration.ofMillis(random.nextInt(1500)));
    }

    /** Delivers one message or commits one batch. Returns false if there is neither. */
    boolean step() {
        loop.runTasks();
        int choices = inFlight.size() + shards.size();
        int first = random.nextInt(choices);
        for (int i = 0; i < choices; i++) {
            int choice = (first + i) % choices;
            if (choice < inFlight.size()) {
                inFlight.remove(choice).run();
            } else if (!shards.get(choice - inFlight.size()).group.commitNext()) {
                continue;
            }
            advance(loop.now() + random.nextLong(MILLISECOND / 10));
            return true;
        }
        return false;
    }

    /** Takes a step, or else lets time pass until the next timer. */
    void proceed() {
        if (!step()) {
            advance(Long.MAX_VALUE);
        }
    }

    <T> T await(CompletableFuture<T> future) {
        long end = loop.now() + PATIENCE.toNanos();
        while (!future.isDone()) {
            assertThat(loop.now()).as("the time by which an answer is due").isLessThan(end);
            proceed();
        }
        return future.join();
    }

    void pass(Duration time) {
        long end = loop.now() + time.toNanos();
        while (loop.now() < end) {
            if (!step()) {
                advance(end);
            }
        }
    }

    /** Mends the network, waits for all that is under way, and checks the {@link Invariants}. */
    void rest() {
        loss = 0;
        repetition = 0;
        slowness = 0;
        cutOff.clear();
        pass(Duration.ofSeconds(12));
        while (step()) {
            loop.runTasks();
        }
        new Invariants(this).check();
    }

    /** Runs a job until it commits. */
    void run(IntSupplier shard, Job job) {
        for (int tries = 0; tries < 100; tries++) {
            CompletableFuture<Boolean> done = new CompletableFuture<>();
            shard(shard.getAsInt()).gate.run(job, done::complete);
            if (await(done)) {
                return;
            }
            pass(Duration.ofMillis(200));
        }
        throw new AssertionError("a job does not commit");
    }

    /** By what is committed. 0 if no shard has it. */
    int homeOf(long inode) {
        for (int id = 1; id <= shards.size(); id++) {
            if (shard(id).group.staleReader().get(Tables.LOCATORS, Key.of(inode)) != null) {
                return id;
            }
        }
        return 0;
    }

    int rows(Table<?> table) {
        return shards.stream().mapToInt(shard -> shard.rows(table)).sum();
    }

    private void advance(long limit) {
        loop.advanceTowards(Math.min(limit, nextTick));
        if (loop.now() >= nextTick) {
            nextTick += SECOND;
            for (TestShard shard : shards) {
                shard.wallSeconds++;
                shard.gate.tick();
                if (balances) {
                    shard.gate.balance();
                }
            }
        }
        loop.runTasks();
    }

    private void transmit(Runnable delivery) {
        if (slowness > 0 && random.nextDouble() < slowness) {
            loop.after(random.nextLong(50 * MILLISECOND), () -> inFlight.add(delivery));
        } else if (random.nextDouble() >= loss) {
            inFlight.add(delivery);
        }
        if (random.nextDouble() < repetition) {
            loop.after(
                    random.nextLong(random.nextBoolean() ? 5 * MILLISECOND : 3 * SECOND), () -> inFlight.add(delivery));
        }
    }

    private Peers peersOf(int self, int count) {
        return new Peers() {
            @Override
            public void call(int shard, MetadataRequest request, Consumer<Answer> respond) {
                peerCalls++;
                if (shard == self || (!cutOff.contains(self) && !cutOff.contains(shard))) {
                    Hold taken = hold != null && hold.takes(self, shard, request) ? hold : null;
                    if (taken == null) {
                        send(shard, TestShard.NODE, request, respond);
                    } else {
                        hold = null;
                        taken.keep(onAnswer -> send(shard, TestShard.NODE, request, onAnswer), respond);
                    }
                }
            }

            @Override
            public int count() {
                return lagging.contains(self) ? self : count;
            }
        };
    }
}
