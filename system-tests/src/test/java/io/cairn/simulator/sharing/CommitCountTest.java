package io.cairn.simulator.sharing;

import static io.cairn.protocol.wire.MetadataRequest.OperationCase.COMMIT_WRITES;
import static io.cairn.protocol.wire.MetadataRequest.OperationCase.CREATE_FILE;
import static io.cairn.protocol.wire.MetadataRequest.OperationCase.REMOVE;
import static io.cairn.protocol.wire.MetadataRequest.OperationCase.SURRENDER;
import static io.cairn.simulator.Timeline.MILLI;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.file.FileHandle;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.SetAttributes;
import io.cairn.simulator.Timeline;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What common programs ask of the shard through a default mount. */
class CommitCountTest {
    private final World world = new World(new Timeline(1), Sabotage.NONE, Duration.ofMinutes(1));
    private final PathClient client = new PathClient(world, "client", false);
    private final List<MetadataRequest.OperationCase> sent = new ArrayList<>();

    @BeforeEach
    void beginInADirectory() {
        client.makeDirectory("/d");
        client.create("/d/first", "text");
        client.stat("/new");
        world.onSent = (sender, message) -> {
            if (sender.equals(client.backend.machine)
                    && message instanceof MetadataRequest request
                    && !request.hasRenewLease()) {
                sent.add(request.getOperationCase());
            }
        };
    }

    @Test
    void tarMakesAFileWithItsTimeOwnerAndModeInOneRequest() {
        FileHandle file = client.begin("/d/new", "text");
        for (SetAttributes.Builder change : List.of(
                SetAttributes.newBuilder().setMtime(7),
                SetAttributes.newBuilder().setUid(8).setGid(9),
                SetAttributes.newBuilder().setMode(0640))) {
            client.finish(client.tree.setAttributes(Program.USER, file.inode(), change.build()));
        }
        client.close(file);
        assertSent(CREATE_FILE);
    }

    @Test
    void rmRemovesAFileInOneRequest() {
        client.remove("/d/first");
        assertSent(REMOVE);
    }

    @Test
    void aShellsRedirectionKeepsTheClaimThatItsCreateBrought() {
        FileHandle file = client.begin("/new", "");
        client.finish(client.tree.flush(file));
        client.finish(file.write(0, Unpooled.copiedBuffer("text", UTF_8)));
        client.close(file);
        assertSent(CREATE_FILE, COMMIT_WRITES);
    }

    @Test
    void anUnusedClaimGoesBackWithTheLastDescriptor() {
        client.create("/new", "");
        assertSent(CREATE_FILE, SURRENDER);
    }

    private void assertSent(MetadataRequest.OperationCase... operations) {
        world.run(100 * MILLI);
        assertThat(sent).containsExactly(operations);
    }
}
