package io.cairn.metadata.consult;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cairn.metadata.stored.Finding;
import io.cairn.metadata.stored.Question;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Asks from outside any try. Each question gets one attempt, and its future completes on the shard's loop. */
public interface Council {
    int shard();

    int shardCount();

    CompletableFuture<Finding> ask(int shard, Question.Builder question);

    CompletableFuture<?> pause(long nanos);

    /** In the order of the shards, with those that only others know of yet. */
    default CompletableFuture<List<Finding>> askAll(Question.Builder question) {
        return askFurther(List.of(), shardCount(), question);
    }

    private CompletableFuture<List<Finding>> askFurther(List<Finding> known, int count, Question.Builder question) {
        List<CompletableFuture<Finding>> asked = IntStream.rangeClosed(known.size() + 1, count)
                .mapToObj(shard -> ask(shard, question))
                .toList();
        return CompletableFuture.allOf(asked.toArray(CompletableFuture[]::new)).thenCompose(_ -> {
            List<Finding> all = Stream.concat(known.stream(), asked.stream().map(CompletableFuture::resultNow))
                    .toList();
            int most = all.stream().mapToInt(Finding::getShards).max().orElse(0);
            return most > all.size() ? askFurther(all, most, question) : completedFuture(all);
        });
    }
}
