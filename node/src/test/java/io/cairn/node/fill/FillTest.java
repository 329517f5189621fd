package io.cairn.node.fill;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.ObjectReader;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.MutationDone;
import io.cairn.protocol.wire.WriteObject;
import java.io.IOException;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;

class FillTest {
    private static final int LENGTH = 8192;

    @Test
    void aSourceThatWasPurgedSinceAnotherFillFinishedIsNotLost() throws IOException {
        Fill fill = withoutSource(LENGTH);

        Futures.await(fill.copy(Content.getDefaultInstance(), LENGTH));

        assertThat(fill.length()).isEqualTo(LENGTH);
    }

    @Test
    void aSourceThatIsAbsentAndStillNeededIsLost() {
        Fill fill = withoutSource(LENGTH / 2);

        assertThatThrownBy(() -> Futures.await(fill.copy(Content.getDefaultInstance(), LENGTH)))
                .hasMessageContaining("is lost");
    }

    /** Of an object that somebody else has filled so far. */
    private static Fill withoutSource(int filled) {
        Backend disks = (Backend) Proxy.newProxyInstance(
                Backend.class.getClassLoader(),
                new Class<?>[] {Backend.class},
                (_, method, _) -> completedFuture(
                        method.getName().equals("readObject")
                                ? ObjectReader.Found.ABSENT
                                : MutationDone.newBuilder().setEnd(filled).build()));
        return new Fill(disks, new ObjectId(1, 1, 0, 1), WriteObject.getDefaultInstance());
    }
}
