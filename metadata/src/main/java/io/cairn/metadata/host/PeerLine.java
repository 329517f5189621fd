package io.cairn.metadata.host;

import static io.cairn.protocol.wire.ErrorCode.UNAVAILABLE;

import io.cairn.consensus.Leadership;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.span.Line;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.MetadataRequest;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One term's calls to other shards. It brings their answers to the loop, and bounds the wait for them. */
public final class PeerLine implements Line {
    /** Longer than the other shard parks a request, and commits it. */
    private static final long TIME_OUT = Duration.ofMillis(1500).toNanos();

    private static final Logger LOG = LoggerFactory.getLogger(PeerLine.class);

    private final int self;
    private final Peers peers;
    private final BiConsumer<MetadataRequest, Consumer<Answer>> toSelf;
    private final Loop loop;
    private final Leadership leadership;
    private final Committer committer;
    private final Runnable afterEvent;
    private boolean over;

    public PeerLine(
            int self,
            Peers peers,
            BiConsumer<MetadataRequest, Consumer<Answer>> toSelf,
            Loop loop,
            Leadership leadership,
            Committer committer,
            Runnable afterEvent) {
        this.self = self;
        this.peers = peers;
        this.toSelf = toSelf;
        this.loop = loop;
        this.leadership = leadership;
        this.committer = committer;
        this.afterEvent = afterEvent;
    }

    public void end() {
        over = true;
    }

    @Override
    public int shardCount() {
        return peers.count();
    }

    @Override
    public void call(int shard, MetadataRequest request, Consumer<Answer> respond) {
        CompletableFuture<Answer> first = new CompletableFuture<>();
        Consumer<Answer> once = answer -> {
            if (first.complete(answer)) {
                run(() -> respond.accept(answer));
            }
        };
        Loop.Timer timer = loop.after(TIME_OUT, () -> once.accept(silence(shard)));
        Consumer<Answer> onLoop = answer -> loop.execute(() -> {
            timer.cancel();
            once.accept(answer);
        });
        if (shard == self) {
            loop.execute(() -> run(() -> toSelf.accept(request, onLoop)));
        } else {
            peers.call(shard, request, onLoop);
        }
    }

    @Override
    public void after(Duration delay, Runnable task) {
        loop.after(delay.toNanos(), () -> run(task));
    }

    @Override
    public Transaction begin() {
        return leadership.begin();
    }

    @Override
    public void commit(Transaction transaction, Runnable committed) {
        committer.commit(transaction, succeeded -> {
            if (succeeded) {
                committed.run();
            }
        });
    }

    private void run(Runnable task) {
        if (over) {
            return;
        }
        try {
            task.run();
        } catch (RuntimeException e) {
            LOG.error("Work with another shard failed", e);
        }
        afterEvent.run();
    }

    private static Answer silence(int shard) {
        return new Refusal(UNAVAILABLE, "metadata shard " + shard + " does not answer").answer();
    }
}
