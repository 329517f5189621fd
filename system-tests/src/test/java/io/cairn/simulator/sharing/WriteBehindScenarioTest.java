package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;
import static io.cairn.simulator.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.cairn.client.behind.Loss;
import io.cairn.client.cluster.Session;
import io.cairn.client.file.FileHandle;
import io.cairn.client.inode.Listed;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Remove;
import io.cairn.protocol.wire.SetAttributes;
import io.cairn.simulator.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WriteBehindScenarioTest {
    private final World world = new World(new Timeline(1), Sabotage.NONE, Duration.ofMinutes(1));
    private final PathClient client = new PathClient(world, "client");
    private final PathClient other = new PathClient(world, "other");
    private int changesSent;

    @BeforeEach
    void ownADirectory() {
        client.makeDirectory("/d");
        client.create("/d/kept", "good");
        client.finish(client.tree.syncAll());
        world.onSent =
                (_, message) -> changesSent += message instanceof MetadataRequest request && request.hasId() ? 1 : 0;
    }

    @Test
    void everyKindOfChangeReturnsWithNoRequestAndAllAreOneCommit() {
        long before = world.time.now();
        client.makeDirectory("/d/e");
        client.create("/d/e/f", "new");
        client.chmod("/d/e/f", 0600);
        client.makeSymlink("/d/e/l", "f");
        client.rename("/d/e/f", "/d/kept");
        client.remove("/d/e/l");
        client.rename("/d/e", "/d/g");
        client.remove("/d/g");
        assertThat(world.time.now()).isEqualTo(before);
        world.run(SECOND);
        assertThat(changesSent).isEqualTo(1);

        kill();
        assertThat(other.describe("/d")).containsOnlyKeys("/d/kept");
        assertThat(other.describe("/d").get("/d/kept").text()).isEqualTo("new");
    }

    @Test
    void aTreeThatWasGivenBackIsRemovedWithAFewRequests() {
        for (int i = 0; i < 50; i++) {
            client.makeDirectory("/d/" + i);
            client.makeDirectory("/d/" + i + "/below");
            client.create("/d/" + i + "/below/f", "");
        }
        world.run(5 * SECOND);
        changesSent = 0;
        removeBelow("/d");
        world.run(SECOND);
        assertThat(changesSent).isLessThan(15);
        assertThat(other.describe("/d")).isEmpty();
    }

    @Test
    void aFileThatStaysOpenHoldsUpTheChangesAfterItForLessThanASecond() {
        client.begin("/d/log", "line");
        client.makeDirectory("/d/later");
        world.run(SECOND);
        kill();
        assertThat(other.describe("/d")).containsOnlyKeys("/d/kept", "/d/log", "/d/later");
    }

    @Test
    void aFileThatAnotherClientHasOpenLosesItsLinkBeforeItsRemovalReturns() {
        FileHandle open = other.finish(other.tree.open(client.inode("/d/kept"), false, false));
        world.run(5 * SECOND);
        assertThat(other.finish(open.attributes()).getLinks()).isEqualTo(1);
        client.remove("/d/kept");
        assertThat(other.finish(open.attributes()).getLinks()).isZero();
    }

    @Test
    void aFileWhoseDataFailsReplacesNothingAndIsReported() {
        world.objects.fullUntil = world.time.now() + SECOND;
        client.makeDirectory("/d/before");
        client.create("/d/draft", "never stored");
        client.rename("/d/draft", "/d/kept");
        world.run(2 * SECOND);

        assertThat(client.losses).hasSize(1);
        assertThat(client.losses.getFirst().changes())
                .extracting(Loss.Item::action)
                .containsExactly("create", "rename to");
        for (PathClient viewer : List.of(client, other)) {
            assertThat(viewer.describe("/d")).containsOnlyKeys("/d/before", "/d/kept");
            assertThat(viewer.describe("/d").get("/d/kept").text()).isEqualTo("good");
        }
        // Whichever sync comes first, then that of the directory, and then the unmount: each once.
        for (String directory : List.of("", "/d")) {
            assertThatThrownBy(() -> client.finish(client.tree.syncDirectory(client.inode(directory))))
                    .hasMessageContaining("are lost");
            client.finish(client.tree.syncDirectory(client.inode(directory)));
        }
        assertThatThrownBy(() -> client.finish(client.tree.syncAll())).hasMessageContaining("are lost");
        client.finish(client.tree.syncAll());
    }

    @Test
    void aChangeThatTheShardRefusesEndsTheQueueJustThere() {
        client.makeDirectory("/d/first");
        client.makeDirectory("/d/second");
        // Only a request that goes round the client can take a name from an owned directory unnoticed.
        Session session = client.finish(client.backend.session(Defaults.ROOT_SHARD));
        client.finish(session.change(MetadataRequest.newBuilder()
                .setHolder(session.id())
                .setRemove(Remove.newBuilder()
                        .setLocation(Locations.of(client.inode("/d"), ByteString.copyFromUtf8("kept"))))));
        client.rename("/d/kept", "/d/moved");
        client.makeDirectory("/d/last");
        world.run(SECOND);
        assertThat(client.losses.getFirst().changes()).hasSize(2);
        assertThat(other.describe("/d")).containsOnlyKeys("/d/first", "/d/second");
    }

    @Test
    void aClientThatWasFencedForgetsAndReportsWhatItHadQueued() {
        FileHandle open = client.begin("/d/open", "text");
        client.remove("/d/kept");
        client.backend.machine.freeze(20 * SECOND);
        assertThat(other.describe("/d")).containsOnlyKeys("/d/kept");
        world.run(12 * SECOND);

        assertThat(client.describe("/d")).containsOnlyKeys("/d/kept");
        assertThat(client.losses.getFirst().changes()).hasSize(2);
        assertThatThrownBy(() -> client.finish(client.tree.sync(open))).hasMessageContaining("lost");
        client.create("/d/afterwards", "text");
        assertThat(other.describe("/d")).containsOnlyKeys("/d/kept", "/d/afterwards");
    }

    @Test
    void aQueueThatIsNotCommittedPushesBack() {
        long directory = client.inode("/d");
        client.backend.connections.getFirst().stall(true, 900 * MILLI);
        int queued = 0;
        CompletableFuture<?> last;
        do {
            last = client.tree.setAttributes(
                    Program.USER,
                    directory,
                    SetAttributes.newBuilder().setMtime(++queued).build());
        } while (last.isDone() && queued < 10_000);
        assertThat(queued).isBetween(1000, 3000);
        client.finish(last);
        assertThat(other.stat("/d").getMtime()).isEqualTo(queued);
    }

    private void removeBelow(String directory) {
        for (Listed.Child child : client.finish(client.tree.list(client.inode(directory), ByteString.EMPTY))
                .children()) {
            String path = directory + "/" + child.name().toStringUtf8();
            if (client.stat(path).getType() == Attributes.Type.DIRECTORY) {
                removeBelow(path);
            }
            client.remove(path);
        }
    }

    private void kill() {
        client.backend.machine.dead = true;
        client.backend.connections.forEach(Connection::sever);
    }
}
