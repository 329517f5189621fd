package io.cairn.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Limits;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.transport.Reply;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.AppendRecords;
import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.CutObject;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.MutationDone;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.ObjectData;
import io.cairn.protocol.wire.ObjectName;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.RequestId;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.protocol.wire.WriteObject;
import io.cairn.storage.ManagerLink;
import io.cairn.storage.StorageRole;
import io.cairn.storage.store.ObjectStore;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Storage roles on real disks and sockets, under the manager's real rules. */
class StorageOverSocketsTest {
    private static final Duration PATIENT = Duration.ofSeconds(60);
    private static final ObjectId OBJECT = new ObjectId(MapKeeper.POOL, 7, 0, 0);
    private static final ObjectName NAME = ObjectName.newBuilder().setContent(7).build();

    private record Running(Server server, StorageRole role) {}

    @TempDir
    Path root;

    private final ClusterKey key = ClusterKey.generate();
    private final EventLoop loop = EventLoops.start("test");
    private final Map<String, Running> nodes = new ConcurrentHashMap<>();
    private final MapKeeper keeper = new MapKeeper(3, 3, this::publish);
    private final Dialer client = new Dialer(loop, credential(false));
    private volatile ClusterMap map = ClusterMap.EMPTY;
    private long incarnations;
    private long sequence;

    @AfterEach
    void stopAll() {
        List.copyOf(nodes.keySet()).forEach(this::stop);
        client.close();
        EventLoops.stop(loop);
    }

    @Test
    void whatIsWrittenThroughTheHeadIsReadFromEveryMember() throws IOException {
        start("a", "b", "c");
        byte[] bytes = randomBytes(24 << 20);
        List<CompletableFuture<?>> writes = new ArrayList<>();
        for (int offset = 0; offset < bytes.length; offset += 1 << 20) {
            byte[] part = Arrays.copyOfRange(bytes, offset, offset + (1 << 20));
            writes.add(mutate(write(offset, part), part));
        }
        writes.forEach(CompletableFuture::join);

        assertEveryMemberHas(Arrays.copyOf(bytes, 16 << 20));
    }

    @Test
    void aRetryAfterTheHeadIsGoneTakesEffectOnceAndTheHeadCatchesUpLater() throws IOException {
        start("a", "b", "c");
        byte[] first = randomBytes(10_000);
        byte[] second = randomBytes(20_000);
        Mutation.Builder retried = write(0, first);
        mutate(retried, first).join();
        String head = map.nodeOf(group().getMembers(0).getDisk()).getName();

        stop(head);
        await().atMost(PATIENT).until(() -> GroupHealth.isWritable(group()) && GroupHealth.copies(group()) == 2);
        mutate(write(0, second), second).join();
        mutate(retried, first).join();
        start(head);

        assertEveryMemberHas(second);
    }

    @Test
    void appendsLieEndToEndAndARetryGetsTheFirstOffsetsFromANewHead() throws IOException {
        start("a", "b", "c");
        byte[] bytes = randomBytes(1001);
        Mutation.Builder retried = append(Layouts.GRAIN, bytes, 1, 1000);
        assertThat(mutate(append(Layouts.GRAIN, bytes, 1001), bytes).join()).isEqualTo(done(0, 1001));
        assertThat(mutate(retried, bytes).join()).isEqualTo(done(1001, 2002));
        String head = map.nodeOf(group().getMembers(0).getDisk()).getName();

        stop(head);
        await().atMost(PATIENT).until(() -> GroupHealth.isWritable(group()) && GroupHealth.copies(group()) == 2);
        assertThat(mutate(append(Layouts.GRAIN, bytes, 1001), bytes).join()).isEqualTo(done(2002, 3003));
        assertThat(mutate(retried, bytes).join()).isEqualTo(done(1001, 2002));
        start(head);

        assertEveryMemberHas(
                ByteBuffer.allocate(3003).put(bytes).put(bytes).put(bytes).array());
    }

    @Test
    void theLongestRecordOverflowsTheLargestObjectAndAFenceKeepsIt() throws IOException {
        start("a");
        int size = Layouts.MAX_OBJECT_SIZE;
        byte[] record = randomBytes(Limits.TRANSFER_BYTES);
        Mutation.Builder crossing = append(size, record, record.length);
        crossing.getAppendBuilder().setLeastOffset(size - 1);
        int end = size - 1 + record.length;
        assertThat((long) size + size / 4).isLessThanOrEqualTo(ObjectStore.MAX_OBJECT_LENGTH);
        assertThat(mutate(crossing, record).join()).isEqualTo(done(size - 1, end));

        int era = 0;
        byte[] one = {1};
        for (int largest : new int[] {Integer.MAX_VALUE, -1}) {
            CutObject.Builder fence =
                    CutObject.newBuilder().setObject(NAME).setEra(++era).setLength(largest);
            mutate(mutation().setCut(fence), new byte[0]).join();
            Mutation.Builder current = append(size, one, 1);
            current.getAppendBuilder().setEra(era);
            assertThat(mutate(current, one).join()).isEqualTo(done(end, end));
            assertThat(refusal(mutate(append(size, one, 1), one))).isEqualTo(ErrorCode.STALE_ERA);
        }
    }

    @Test
    void oneNodeWorksAloneAndReachesThreeCopiesWhenTwoMoreJoin() throws IOException {
        start("a");
        byte[] bytes = randomBytes(9_000_000);
        mutate(write(0, bytes), bytes).join();

        start("b", "c");

        assertEveryMemberHas(bytes);
    }

    @Test
    void badRequestsAreRefusedAndChangeNothing() throws IOException {
        start("a");
        byte[] bytes = randomBytes(100);
        StorageRequest.Builder stale = request().setChainVersion(0).setMutation(write(0, bytes));
        StorageRequest.Builder elsewhere =
                request().setGroup(group().getId() ^ 1).setMutation(write(0, bytes));
        StorageRequest.Builder internal =
                request().setChain(ChainMessage.newBuilder().setRecall(true));

        assertThat(refusal(mutate(write(0, bytes), new byte[100]))).isEqualTo(ErrorCode.BAD_CHECKSUM);
        assertThat(refusal(mutate(write(1 << 30, bytes), bytes))).isEqualTo(ErrorCode.EFBIG);
        assertThat(refusal(mutate(write(0, bytes).clearId(), bytes))).isEqualTo(ErrorCode.EINVAL);
        assertThat(refusal(mutate(append(4096, bytes, 100), new byte[100]))).isEqualTo(ErrorCode.BAD_CHECKSUM);
        assertThat(refusal(mutate(append(399, bytes, 100), bytes))).isEqualTo(ErrorCode.EFBIG);
        assertThat(refusal(mutate(append(4096, bytes, 101, -1), bytes))).isEqualTo(ErrorCode.EFBIG);
        assertThat(refusal(mutate(append(4096, bytes, 99), bytes))).isEqualTo(ErrorCode.EINVAL);
        assertThat(refusal(mutate(append(4096, bytes, 0, 100), bytes))).isEqualTo(ErrorCode.EINVAL);
        assertThat(refusal(mutate(append(1 << 30, bytes, 100), bytes))).isEqualTo(ErrorCode.EINVAL);
        assertThat(refusal(toHead(stale, bytes))).isEqualTo(ErrorCode.STALE_MAP);
        assertThat(refusal(toHead(elsewhere, bytes))).isEqualTo(ErrorCode.EINVAL);
        assertThat(refusal(toHead(internal, new byte[0]))).isEqualTo(ErrorCode.EPERM);
        assertThat(read(group().getMembers(0).getDisk(), 100)).isEmpty();
    }

    private void start(String... names) throws IOException {
        Map<Node, StorageRole> started = new LinkedHashMap<>();
        for (String name : names) {
            Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), key);
            StorageRole role = new StorageRole(
                    name,
                    ++incarnations,
                    List.of(root.resolve(name)),
                    server,
                    credential(true),
                    new Tokens(key.secret(), System::nanoTime),
                    new Link(),
                    (_, _) -> {});
            nodes.put(name, new Running(server, role));
            started.put(
                    Node.newBuilder()
                            .setName(name)
                            .setHost(server.address().getHostString())
                            .setPort(server.address().getPort())
                            .setIncarnation(incarnations)
                            .build(),
                    role);
        }
        Runnable register = () -> {
            started.forEach((node, role) -> keeper.register(node, role.disks()));
            keeper.settle();
        };
        CompletableFuture.runAsync(register, loop).join();
        await().atMost(PATIENT)
                .until(() ->
                        CompletableFuture.supplyAsync(keeper::isSettled, loop).join());
    }

    private void stop(String name) {
        Running node = nodes.remove(name);
        node.server().close();
        node.role().close();
    }

    private void publish(ClusterMap newer) {
        map = newer;
        nodes.values().forEach(node -> node.role().update(newer));
    }

    private void assertEveryMemberHas(byte[] expected) {
        assertThat(group().getActiveDisksList())
                .hasSize(3)
                .allSatisfy(disk ->
                        assertThat(ByteBuffer.wrap(read(disk, expected.length))).isEqualTo(ByteBuffer.wrap(expected)));
    }

    private byte[] read(long disk, int length) {
        StorageRequest read = request()
                .setRead(ReadObject.newBuilder().setObject(NAME).setLength(length))
                .build();
        Reply<ObjectData> reply = client.call(endpoint(disk), read, List.of(), ObjectData.parser(), PATIENT)
                .join();
        assertThat(Checksums.match(reply.message().getChecksums(), 0, reply.payload()))
                .isTrue();
        byte[] bytes = ByteBufUtil.getBytes(reply.payload());
        reply.payload().release();
        return bytes;
    }

    private Mutation.Builder mutation() {
        return Mutation.newBuilder()
                .setId(RequestId.newBuilder().setClient(1).setSequence(++sequence))
                .setFirstEpoch(map.epoch());
    }

    private Mutation.Builder append(int objectSize, byte[] bytes, Integer... lengths) {
        return mutation()
                .setAppend(AppendRecords.newBuilder()
                        .setObject(NAME)
                        .setObjectSize(objectSize)
                        .addAllLengths(List.of(lengths))
                        .setChecksums(Checksums.of(0, ByteBuffer.wrap(bytes))));
    }

    private static MutationDone done(int start, int end) {
        return MutationDone.newBuilder().setStart(start).setEnd(end).build();
    }

    private Mutation.Builder write(int offset, byte[] bytes) {
        return mutation()
                .setWrite(WriteObject.newBuilder()
                        .setObject(NAME)
                        .setOffset(offset)
                        .setChecksums(Checksums.of(offset, ByteBuffer.wrap(bytes))));
    }

    private CompletableFuture<MutationDone> mutate(Mutation.Builder mutation, byte[] bytes) {
        return toHead(request().setMutation(mutation), bytes);
    }

    private CompletableFuture<MutationDone> toHead(StorageRequest.Builder request, byte[] bytes) {
        Endpoint head = endpoint(group().getMembers(0).getDisk());
        return client.call(
                        head, request.build(), List.of(Unpooled.wrappedBuffer(bytes)), MutationDone.parser(), PATIENT)
                .thenApply(Reply::message);
    }

    private StorageRequest.Builder request() {
        return StorageRequest.newBuilder()
                .setGroup(group().getId())
                .setChainVersion(group().getVersion())
                .setEpoch(map.epoch());
    }

    private Group group() {
        return map.groupOf(OBJECT);
    }

    private Endpoint endpoint(long disk) {
        return Endpoint.of(map.nodeOf(disk), Service.SERVICE_STORAGE, disk);
    }

    private Credential credential(boolean node) {
        return key.issue(
                Identity.newBuilder()
                        .setName("test")
                        .setNode(node)
                        .setAdministrator(true)
                        .build(),
                List.of());
    }

    private static ErrorCode refusal(CompletableFuture<?> call) {
        return call.handle((_, thrown) ->
                        thrown == null ? null : CairnException.from(thrown).code())
                .join();
    }

    private static byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    private final class Link implements ManagerLink {
        @Override
        public CompletableFuture<Long> report(ChainReport report) {
            return CompletableFuture.supplyAsync(
                    () -> {
                        keeper.hear(report, System.nanoTime());
                        return map.epoch();
                    },
                    loop);
        }

        @Override
        public void wantMap(long epoch) {
            // Every map is pushed to every node.
        }
    }
}
