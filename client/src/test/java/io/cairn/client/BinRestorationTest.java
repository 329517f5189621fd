package io.cairn.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.RestoreEntries;
import io.cairn.protocol.wire.Restored;
import io.cairn.protocol.wire.TrashKey;
import io.cairn.protocol.wire.TrashedItem;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class BinRestorationTest {
    private static final int PAGE = 3;

    private final List<TrashedItem> trash = new ArrayList<>();
    private final List<String> restored = new ArrayList<>();

    @Test
    void eachNameComesBackOnceInTheVersionThatWasDeletedLastInAnyShard() {
        delete(2, "a", "b", "c", "d", "e", "h");
        delete(1, "b", "e", "f", "g");
        delete(3, "e");
        BinRestoration bins = new BinRestoration(List.of(1, 2, 3), this::answer);

        int count = 0;
        RestoreEntries.Builder request = RestoreEntries.newBuilder();
        do {
            Restored outcome = bins.restoreSome(request.build()).join();
            count += outcome.getRestored();
            request.setAfter(outcome.getNext());
        } while (!request.getAfter().isEmpty());

        assertThat(restored).containsExactlyInAnyOrder("a2", "b1", "c2", "d2", "e3", "f1", "g1", "h2");
        assertThat(count).isEqualTo(restored.size());
    }

    private void delete(int shard, String... names) {
        for (String name : names) {
            long version = ((shard - 1L) << Births.COUNTER_BITS) + trash.size();
            TrashKey.Builder key =
                    TrashKey.newBuilder().setName(ByteString.copyFromUtf8(name)).setVersion(version);
            trash.add(TrashedItem.newBuilder()
                    .setKey(key)
                    .setDeletedAt(trash.size())
                    .build());
        }
    }

    /** A shard whose transactions have room for one item. */
    private CompletableFuture<Restored> answer(int shard, RestoreEntries.Builder request) {
        Restored.Builder outcome = Restored.newBuilder();
        if (request.getLook()) {
            trash.stream()
                    .filter(item -> Births.shardOf(item.getKey().getVersion()) == shard)
                    .filter(item -> item.getKey()
                                    .getName()
                                    .toStringUtf8()
                                    .compareTo(request.getAfter().toStringUtf8())
                            > 0)
                    .limit(PAGE)
                    .forEach(outcome::addCandidates);
        } else {
            restored.add(request.getOnly(0).getName().toStringUtf8() + shard);
            outcome.setRestored(1).setNext(request.getOnly(0).getName());
        }
        return CompletableFuture.completedFuture(outcome.build());
    }
}
