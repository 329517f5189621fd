package io.cairn.client;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.RestoreEntries;
import io.cairn.protocol.wire.Restored;
import io.cairn.protocol.wire.TrashKey;
import io.cairn.protocol.wire.TrashedItem;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Restores some of the names that were deleted from one directory. Each item lies in the shard that deleted it. */
final class BinRestoration {
    private static final Comparator<ByteString> NAMES = ByteString.unsignedLexicographicalComparator();

    /** Sends a change to one shard. */
    @FunctionalInterface
    interface Sender {
        CompletableFuture<Restored> send(int shard, RestoreEntries.Builder request);
    }

    private final List<Integer> shards;
    private final Sender sender;

    BinRestoration(List<Integer> shards, Sender sender) {
        this.shards = shards;
        this.sender = sender;
    }

    /** Versions tell the order only within a shard. */
    static boolean isLater(TrashedItem item, TrashedItem other) {
        return shardOf(item) == shardOf(other)
                ? item.getKey().getVersion() > other.getKey().getVersion()
                : item.getDeletedAt() > other.getDeletedAt();
    }

    /** As one shard with all the items would answer. */
    CompletableFuture<Restored> restoreSome(RestoreEntries request) {
        if (shards.size() == 1) {
            return sender.send(shards.get(0), request.toBuilder());
        }
        return Futures.results(shards.stream()
                        .map(shard -> sender.send(shard, request.toBuilder().setLook(true)))
                        .toList())
                .thenCompose(looks -> restoreNewest(request, looks));
    }

    /** A shard may have more names after its last candidate, so the least of those ends the page. */
    private CompletableFuture<Restored> restoreNewest(RestoreEntries request, List<Restored> looks) {
        ByteString last = looks.stream()
                .filter(look -> look.getCandidatesCount() > 0)
                .map(look -> look.getCandidates(look.getCandidatesCount() - 1)
                        .getKey()
                        .getName())
                .min(NAMES)
                .orElse(ByteString.EMPTY);
        NavigableMap<ByteString, TrashedItem> newest = new TreeMap<>(NAMES);
        for (Restored look : looks) {
            for (TrashedItem item : look.getCandidatesList()) {
                newest.merge(item.getKey().getName(), item, (a, b) -> isLater(a, b) ? a : b);
            }
        }
        Map<Integer, List<TrashKey>> chosen = newest.headMap(last, true).values().stream()
                .collect(Collectors.groupingBy(
                        BinRestoration::shardOf, Collectors.mapping(TrashedItem::getKey, Collectors.toList())));
        return Futures.results(chosen.entrySet().stream()
                        .map(keys -> restore(keys.getKey(), request, keys.getValue()))
                        .toList())
                .thenApply(outcomes ->
                        outcomes.stream().reduce(Restored.getDefaultInstance(), BinRestoration::plus).toBuilder()
                                .setNext(last)
                                .build());
    }

    private CompletableFuture<Restored> restore(int shard, RestoreEntries request, List<TrashKey> keys) {
        return sender.send(shard, request.toBuilder().addAllOnly(keys)).thenCompose(outcome -> {
            List<TrashKey> rest = keys.stream()
                    .filter(key -> NAMES.compare(key.getName(), outcome.getNext()) > 0)
                    .toList();
            return rest.isEmpty() || outcome.getNext().isEmpty()
                    ? CompletableFuture.completedFuture(outcome)
                    : restore(shard, request, rest).thenApply(more -> plus(outcome, more));
        });
    }

    private static Restored plus(Restored a, Restored b) {
        return a.toBuilder()
                .setRestored(a.getRestored() + b.getRestored())
                .setKept(a.getKept() + b.getKept())
                .addAllDirectories(b.getDirectoriesList())
                .build();
    }

    private static int shardOf(TrashedItem item) {
        return Births.shardOf(item.getKey().getVersion());
    }
}
