package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;
import static io.cairn.simulator.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Pace;
import io.cairn.client.file.FileHandle;
import io.cairn.client.inode.Created;
import io.cairn.client.inode.Found;
import io.cairn.client.inode.InodeTree;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.Policy;
import io.cairn.protocol.wire.Remove;
import io.cairn.protocol.wire.SetPolicy;
import io.cairn.simulator.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Single interleavings that random runs meet seldom. */
class SharingScenarioTest {
    private static final long ROOT = Defaults.ROOT_INODE;
    private static final ByteString NAME = ByteString.copyFromUtf8("name");
    private static final Cells OBJECTS = new Cells(World.OBJECT_SIZE);
    private static final Cells SLICES = new Cells(World.OBJECT_SIZE / 8);
    private static final Pace SLOW = new Pace(SLICES.size(), SLICES.size(), 6 * SLICES.size());

    private final World world = new World(new Timeline(1), Sabotage.NONE, Duration.ofSeconds(4));
    private final SimulatedBackend backend = new SimulatedBackend(world, "client", SimulatedShard.ROOT);
    private final InodeTree tree = new Kernel(world, backend).tree;
    private final InodeTree other = new Kernel(world, new SimulatedBackend(world, "other", SimulatedShard.ROOT)).tree;

    @BeforeEach
    void useSmallObjects() {
        setPolicy(Policy.newBuilder().setObjectSize(World.OBJECT_SIZE));
    }

    @Test
    void theClaimsOfACreateThatTimedOutGoBackWhenTheyAreRecalled() {
        finish(tree.lookup(ROOT, NAME));
        backend.connections.getFirst().stall(false, 6 * SECOND);
        CompletableFuture<Created> created = tree.create(Program.USER, ROOT, NAME, 0644, true, false);
        world.run(8 * SECOND);
        assertThat(created).isCompletedExceptionally();

        assertThat(finish(other.list(ROOT, ByteString.EMPTY)).children()).hasSize(1);
    }

    @Test
    void aWritersOwnClientNeverSeesTheSizeOfHalfAWrite() {
        FileHandle file =
                finish(tree.create(Program.USER, ROOT, NAME, 0644, true, false)).handle();

        CompletableFuture<Void> waitingForAGrant = file.write(0, OBJECTS.encode(2, _ -> 1));

        assertThat(waitingForAGrant).isNotDone();
        assertThat(finish(file.attributes()).getSize()).isIn(0L, OBJECTS.bytes(2));
        finish(file.close());
    }

    @Test
    void aClientDoesNotShowWhatItsOwnTruncateHasTakenFromOthersAlready() {
        Cells cells = new Cells(1024);
        FileHandle first = finish(other.create(Program.USER, ROOT, NAME, 0644, true, false))
                .handle();
        finish(first.write(0, cells.encode(2, _ -> 1)));
        finish(first.close());
        FileHandle file = finish(tree.open(first.inode(), true, false));
        finish(file.read(0, cells.size())).release();
        FileHandle watcher = finish(other.open(first.inode(), false, false));

        backend.connections.getFirst().stall(false, 300 * MILLI);
        CompletableFuture<Void> truncated = file.truncate(0);
        world.run(10 * MILLI);
        assertThat(finish(watcher.attributes()).getSize()).isZero();
        assertThat(truncated).isNotDone();

        var attributes = file.attributes();
        assertThat(cells.decode(finish(file.read(0, cells.size())))).isEmpty();
        assertThat(finish(attributes).getSize()).isZero();
        finish(truncated);
        finish(file.close());
    }

    @Test
    void aSharedWriteAcrossTheFilesEndShowsWholeOrNotAtAll() {
        Cells cells = new Cells(1024);
        FileHandle writer =
                finish(tree.create(Program.USER, ROOT, NAME, 0644, true, false)).handle();
        finish(writer.write(0, cells.encode(1, _ -> 1)));
        FileHandle reader = finish(other.open(writer.inode(), false, false));
        finish(reader.read(0, 1)).release();
        finish(writer.write(0, cells.encode(1, _ -> 1)));

        backend.connections.getFirst().stall(true, 300 * MILLI);
        CompletableFuture<Void> written = writer.write(0, cells.encode(2, _ -> 2));
        world.run(10 * MILLI);

        assertThat(cells.decode(finish(reader.read(0, 2 * cells.size())))).isIn(new long[] {1}, new long[] {2, 2});
        finish(written);
        finish(writer.close());
    }

    @Test
    void aNameThatTheClientIsAddingAlreadyIsNotCreatedInItsBuffer() {
        Found made = finish(tree.makeDirectory(Program.USER, ROOT, NAME, 0755));
        long directory = Kernel.numberOf(made);

        CompletableFuture<Found> first = tree.makeSymlink(Program.USER, directory, NAME, NAME);
        CompletableFuture<Created> second = tree.create(Program.USER, directory, NAME, 0644, true, false);
        world.run(SECOND);

        assertThat(first).isCompleted();
        assertThat(second.exceptionNow()).hasMessageContaining("exists");
    }

    @Test
    void aFileThatIsOpenedDuringAChangeOfLeaderOutlivesItsName() {
        SimulatedBackend link = new SimulatedBackend(world, "reader", SimulatedShard.ROOT);
        InodeTree reader = new InodeTree(link, false, _ -> Futures.done());
        for (int round = 0; round < 100; round++) {
            FileHandle written = finish(other.create(Program.USER, ROOT, NAME, 0644, true, false))
                    .handle();
            finish(written.write(0, OBJECTS.encode(1, _ -> 1)));
            finish(written.close());
            finish(reader.attributes(ROOT));
            world.shard.changeLeader();
            link.connections.getFirst().stall(false, 700 * MILLI);
            world.run(round % 25 * 25L * MILLI);
            FileHandle read = finish(reader.open(written.inode(), false, false));
            finish(other.remove(Program.USER, ROOT, NAME, Remove.Expect.FILE));
            world.run(3 * SECOND);
            assertThat(finish(read.attributes()).getLinks()).isZero();
            finish(read.close());
        }
    }

    /** A kernel looks a name up and then opens its inode, so the name can go in between. */
    @ParameterizedTest
    @CsvSource({"false,false", "false,true", "true,false", "true,true"})
    void aFileThatHasJustLostItsNameOpensByItsNumber(boolean byTheOpener, boolean write) {
        FileHandle kept = finish(other.create(Program.USER, ROOT, NAME, 0644, true, false))
                .handle();
        finish(kept.write(0, OBJECTS.encode(1, _ -> 1)));
        finish(kept.sync());
        finish(tree.lookup(ROOT, NAME));
        finish((byTheOpener ? tree : other).remove(Program.USER, ROOT, NAME, Remove.Expect.FILE));

        FileHandle late = finish(tree.open(kept.inode(), write, false));
        finish(kept.close());
        world.run(3 * SECOND);
        assertThat(finish(late.attributes()).getSize()).isEqualTo(OBJECTS.size());

        finish(late.close());
        world.run(3 * SECOND);
        assertThatThrownBy(() -> finish(tree.attributes(kept.inode())))
                .satisfies(
                        thrown -> assertThat(CairnException.from(thrown).code()).isEqualTo(ErrorCode.ESTALE));
    }

    @Test
    void onASlowLinkALoneAppenderSendsAheadAndAnswersAsItGoes() {
        world.pace = SLOW;
        FileHandle log = newEmptyFile();
        List<MessageLite> sent = new ArrayList<>();
        world.onSent = (_, message) -> sent.add(message);

        List<CompletableFuture<Long>> offsets = appendSlices(log, 40);
        finish(offsets.get(1));

        assertThat(sent).filteredOn(Mutation.class::isInstance).hasSizeBetween(5, 20);
        assertThat(offsets.getLast()).isNotDone();
        for (int i = 0; i < offsets.size(); i++) {
            assertThat(finish(offsets.get(i))).isEqualTo(SLICES.bytes(i));
        }
        finish(log.close());
    }

    @Test
    void aReaderNeedNotWaitForAnAppenderThatSendsAheadToRunOutOfRecords() {
        world.pace = SLOW;
        FileHandle log = newEmptyFile();
        List<CompletableFuture<Long>> offsets = appendSlices(log, 200);
        finish(offsets.get(1));

        FileHandle reader = finish(other.open(log.inode(), false, false));

        assertThat(SLICES.decode(finish(reader.read(0, 2 * SLICES.size())))).containsExactly(1, 2);
        assertThat(offsets.getLast()).isNotDone();
        assertThat(finish(offsets.getLast())).isEqualTo(SLICES.bytes(199));
        finish(log.close());
    }

    @Test
    void recordsThatWereSentAheadKeepWithinAQuota() {
        world.pace = SLOW;
        setPolicy(Policy.newBuilder().setQuotaBytes(SLICES.bytes(7)));
        FileHandle log = newEmptyFile();
        FileHandle rival = finish(other.create(Program.USER, ROOT, NAME.concat(NAME), 0644, true, false))
                .handle();
        finish(rival.sync());
        List<CompletableFuture<Long>> offsets = appendSlices(log, 7);
        while (!offsets.get(1).isDone()) {
            world.run(MILLI);
        }
        assertThat(offsets.getLast()).isNotDone();

        backend.connections.forEach(connection -> connection.stall(false, SECOND));
        CompletableFuture<Long> rivals = rival.appendRecord(SLICES.encode(1, _ -> 8));
        world.run(2 * SECOND);

        assertThat(List.of(offsets.getLast(), rivals))
                .allMatch(CompletableFuture::isDone)
                .filteredOn(CompletableFuture::isCompletedExceptionally)
                .hasSize(1);
        finish(Futures.ended(log.close()));
        finish(Futures.ended(rival.close()));
    }

    @Test
    void onASlowLinkOnlyWhatNobodyCanSeeGoesInSlices() {
        world.pace = SLOW;
        FileHandle file = newEmptyFile();
        List<MessageLite> sent = new ArrayList<>();
        world.onSent = (_, message) -> sent.add(message);

        for (int requests : new int[] {8, 1}) {
            sent.clear();
            finish(file.write(0, OBJECTS.encode(1, _ -> 1)));
            finish(file.flush());
            assertThat(sent).filteredOn(Mutation.class::isInstance).hasSize(requests);
        }
        finish(file.close());
    }

    private void setPolicy(Policy.Builder policy) {
        SetPolicy.Builder set =
                SetPolicy.newBuilder().setLocation(Locations.of(ROOT)).setPolicy(policy);
        finish(backend.session(Defaults.ROOT_SHARD)
                .thenCompose(
                        session -> session.change(MetadataRequest.newBuilder().setSetPolicy(set))));
    }

    private FileHandle newEmptyFile() {
        FileHandle file =
                finish(tree.create(Program.USER, ROOT, NAME, 0644, true, false)).handle();
        finish(file.sync());
        return file;
    }

    private static List<CompletableFuture<Long>> appendSlices(FileHandle log, int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(number -> log.appendRecord(SLICES.encode(1, _ -> number)))
                .toList();
    }

    private <T> T finish(CompletableFuture<T> call) {
        while (!call.isDone()) {
            world.run(MILLI);
        }
        return call.join();
    }
}
