package io.cairn.mount.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.client.inode.Found;
import io.cairn.client.inode.Listed;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class DirectoryStreamTest {
    private static final int PAGE = 4;

    private final NavigableSet<String> names = new TreeSet<>(List.of("b", "c", "d", "e", "f", "g", "h", "i", "j", "k"));
    private final DirectoryStream stream = new DirectoryStream(this::page);
    private final Map<String, Long> cookies = new HashMap<>();

    @Test
    void everyCookieLeadsToTheNamesAfterIt() {
        assertThat(readFrom(0)).isEqualTo("bcdefghijk");
        for (String name : names.reversed()) {
            assertThat(readFrom(cookies.get(name))).isEqualTo(String.join("", names.tailSet(name, false)));
        }
    }

    @Test
    void aCookieOutlivesChangesAroundIt() {
        readFrom(0);
        names.removeAll(List.of("b", "c", "g"));
        names.add("a");
        assertThat(readFrom(cookies.get("d"))).isEqualTo("efhijk");
    }

    @Test
    void aCookieOfADeletedNameMissesNothing() {
        readFrom(0);
        names.removeAll(List.of("f", "g"));
        assertThat(readFrom(cookies.get("g"))).isEqualTo("hijk");
    }

    @Test
    void rewindingShowsTheDirectoryAsItIsNow() {
        stream.seek(0).join();
        names.add("a");
        assertThat(readFrom(0)).isEqualTo("abcdefghijk");
    }

    @Test
    void aCookieThatWasNeverGivenStillEnds() {
        assertThat(readFrom(12_345)).isEqualTo("bcdefghijk");
        assertThat(readFrom(Long.MAX_VALUE)).isEqualTo("jk");
    }

    /** One name at a time, as a kernel with a tiny buffer would. */
    private String readFrom(long cookie) {
        int index = stream.seek(cookie).join();
        if (index == stream.children().size()) {
            return "";
        }
        String name = stream.children().get(index).name().toStringUtf8();
        cookies.put(name, stream.cookie(index));
        return name + readFrom(cookies.get(name));
    }

    private CompletableFuture<Listed> page(ByteString after) {
        Set<String> rest = names.tailSet(after.toStringUtf8(), false);
        List<Listed.Child> children = rest.stream()
                .limit(PAGE)
                .map(name -> new Listed.Child(ByteString.copyFromUtf8(name), new Found(null, false, 0)))
                .toList();
        return CompletableFuture.completedFuture(new Listed(children, rest.size() > PAGE));
    }
}
