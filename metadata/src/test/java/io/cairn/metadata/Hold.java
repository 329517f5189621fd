package io.cairn.metadata;

import com.google.protobuf.InvalidProtocolBufferException;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One call between two shards of a {@link TestCluster}, which goes there and back only when it is told to. */
final class Hold {
    @FunctionalInterface
    interface Kind {
        boolean includes(MetadataRequest request) throws InvalidProtocolBufferException;
    }

    private record Call(Consumer<Consumer<Answer>> send, Consumer<Answer> respond) {}

    private final TestCluster cluster;
    private final int from;
    private final int to;
    private final Kind kind;
    private final CompletableFuture<Call> call = new CompletableFuture<>();
    private final CompletableFuture<Answer> answer = new CompletableFuture<>();

    Hold(TestCluster cluster, int from, int to, Kind kind) {
        this.cluster = cluster;
        this.from = from;
        this.to = to;
        this.kind = kind;
    }

    boolean takes(int caller, int callee, MetadataRequest request) {
        try {
            return caller == from && callee == to && kind.includes(request);
        } catch (InvalidProtocolBufferException e) {
            throw new AssertionError(e);
        }
    }

    void keep(Consumer<Consumer<Answer>> send, Consumer<Answer> respond) {
        call.complete(new Call(send, respond));
    }

    void awaitSent() {
        cluster.await(call);
    }

    void deliverRequest() {
        cluster.await(call).send().accept(answer::complete);
        cluster.await(answer);
    }

    void deliverReply() {
        call.resultNow().respond().accept(answer.resultNow());
    }
}
