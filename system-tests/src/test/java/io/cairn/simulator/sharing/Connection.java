package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;
import static io.cairn.simulator.Timeline.SECOND;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.simulator.Timeline;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Carries calls and their answers in order until it breaks. What an old stream carries may then be overtaken. */
@SuppressWarnings("UndefinedEquals") // A call is known by its future, whose identity is what is compared.
final class Connection {
    private static final long ATTEMPT_TIMEOUT = SECOND;

    private static final class Stream {
        final Set<CompletableFuture<?>> unanswered = new LinkedHashSet<>();
        long lastRequestAt;
        long lastAnswerAt;
        boolean losesRequests;
    }

    private final World world;
    private final Machine client;
    private final Machine server;
    private Stream current = new Stream();

    Connection(World world, Machine client, Machine server) {
        this.world = world;
        this.client = client;
        this.server = server;
    }

    /** One attempt. The server completes the future that it is given. */
    <T> CompletableFuture<T> call(Consumer<CompletableFuture<T>> serve) {
        Stream stream = current;
        CompletableFuture<T> result = new CompletableFuture<>();
        CompletableFuture<T> answer = new CompletableFuture<>();
        stream.unanswered.add(result);
        stream.lastRequestAt = carry(stream.lastRequestAt, server, () -> {
            if (!stream.losesRequests) {
                serve.accept(answer);
            }
        });
        Futures.after(
                answer,
                () -> stream.lastAnswerAt = carry(stream.lastAnswerAt, client, () -> {
                    if (stream.unanswered.remove(result)) {
                        Futures.forward(answer, result);
                    }
                }));
        client.after(ATTEMPT_TIMEOUT, () -> {
            if (stream.unanswered.remove(result)) {
                fail(result);
            }
        });
        if (world.time.chance(world.mishap)) {
            world.time.after(world.time.upTo(2 * MILLI), this::sever);
        }
        return result;
    }

    void sever() {
        Stream broken = current;
        current = new Stream();
        broken.losesRequests = world.time.chance(0.5);
        broken.unanswered.forEach(call -> client.after(world.time.upTo(5 * MILLI), () -> fail(call)));
        broken.unanswered.clear();
    }

    /** Holds up one direction. */
    void stall(boolean requests, long duration) {
        long until = world.time.now() + duration;
        if (requests) {
            current.lastRequestAt = Math.max(current.lastRequestAt, until);
        } else {
            current.lastAnswerAt = Math.max(current.lastAnswerAt, until);
        }
    }

    private long carry(long notBefore, Machine to, Runnable delivery) {
        Timeline time = world.time;
        long latency = MILLI / 10 + time.upTo(time.chance(world.mishap) ? 3 * SECOND / 2 : MILLI / 2);
        long arrival = Math.max(notBefore, time.now() + latency);
        time.after(arrival - time.now(), () -> to.run(delivery));
        return arrival;
    }

    private static void fail(CompletableFuture<?> call) {
        call.completeExceptionally(new CairnException(ErrorCode.UNAVAILABLE, "no answer"));
    }
}
