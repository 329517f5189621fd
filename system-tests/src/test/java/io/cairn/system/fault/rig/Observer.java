package io.cairn.system.fault.rig;

import com.google.protobuf.ByteString;
import com.google.protobuf.Parser;
import io.cairn.client.cluster.Chains;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.GetMap;
import io.cairn.protocol.wire.GetStatus;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.ObjectData;
import io.cairn.protocol.wire.Open;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.Stat;
import io.cairn.protocol.wire.StorageRequest;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Asks the nodes that run, in turn, how the cluster is. Unlike a client it never retries. */
public final class Observer implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMillis(1500);

    private final EventLoop loop = EventLoops.start("observer");
    private final Dialer dialer;
    private final List<Machine> machines;
    private ClusterMap map = ClusterMap.EMPTY;
    private int turn;

    Observer(Credential credential, List<Machine> machines) {
        this.dialer = new Dialer(loop, credential);
        this.machines = machines;
    }

    /** Empty, and so unavailable, if the node does not answer. */
    public ClusterStatus status() {
        return ask(
                NodeRequest.newBuilder().setGetStatus(GetStatus.getDefaultInstance()),
                ClusterStatus.parser(),
                ClusterStatus.getDefaultInstance());
    }

    /** The newest that any answer has shown. */
    public ClusterMap map() {
        map = map.with(ask(
                NodeRequest.newBuilder().setGetMap(GetMap.getDefaultInstance()),
                MapUpdate.parser(),
                MapUpdate.getDefaultInstance()));
        return map;
    }

    /** Whether a member of the root shard has applied the entry that made a path. */
    public boolean hasApplied(Machine member, String path) {
        MetadataRequest stat = MetadataRequest.newBuilder()
                .setStaleOk(true)
                .setStat(Stat.newBuilder().setLocation(locationOf(path)))
                .build();
        return dialer.call(shardOn(member), stat, MetadataReply.parser(), TIMEOUT)
                .handle((_, failure) -> failure == null)
                .join();
    }

    /** The first object of a file, if any member of the root shard answers as its leader. */
    public Optional<ObjectId> firstObjectOf(String path) {
        MetadataRequest open = MetadataRequest.newBuilder()
                .setOpen(Open.newBuilder().setLocation(locationOf(path)))
                .build();
        return machines.stream()
                .filter(Machine::isRunning)
                .flatMap(member ->
                        answerOf(dialer.call(shardOn(member), open, MetadataReply.parser(), TIMEOUT)).stream())
                .map(reply -> Generations.shown(reply.getContent(), 0))
                .findFirst();
    }

    /** The disk of a machine that serves an object, in the newest map. */
    public Optional<Long> diskServing(ObjectId object, Machine machine) {
        return Chains.serving(map().groupOf(object)).stream()
                .filter(disk -> map.nodeOf(disk).getName().equals(machine.name()))
                .findAny();
    }

    /** The start of one disk's copy of an object, if the disk answers. */
    public Optional<byte[]> read(long disk, ObjectId object, int length) {
        StorageRequest read = StorageRequest.newBuilder()
                .setEpoch(map.epoch())
                .setGroup(map.groupOf(object).getId())
                .setChainVersion(map.groupOf(object).getVersion())
                .setRead(
                        ReadObject.newBuilder().setObject(Chains.nameOf(object)).setLength(length))
                .build();
        Endpoint storage = Endpoint.of(map.nodeOf(disk), Service.SERVICE_STORAGE, disk);
        return answerOf(dialer.call(storage, read, List.of(), ObjectData.parser(), TIMEOUT))
                .map(reply -> {
                    byte[] bytes = ByteBufUtil.getBytes(reply.payload());
                    reply.payload().release();
                    return bytes;
                });
    }

    @Override
    public void close() {
        dialer.close();
        EventLoops.stop(loop);
    }

    private static Location locationOf(String path) {
        return Location.newBuilder()
                .setBase(Defaults.ROOT_INODE)
                .setPath(ByteString.copyFromUtf8(path))
                .build();
    }

    private static Endpoint shardOn(Machine member) {
        return Endpoint.of(member.config().address(), Service.SERVICE_METADATA, Defaults.ROOT_SHARD);
    }

    private static <T> Optional<T> answerOf(CompletableFuture<T> call) {
        return call.handle((answer, _) -> Optional.ofNullable(answer)).join();
    }

    private <T> T ask(NodeRequest.Builder request, Parser<T> answer, T silence) {
        List<Machine> running = machines.stream().filter(Machine::isRunning).toList();
        Machine asked = running.get(turn++ % running.size());
        return dialer.call(
                        Endpoint.of(asked.config().address(), Service.SERVICE_NODE, 0),
                        request.build(),
                        answer,
                        TIMEOUT)
                .exceptionally(_ -> silence)
                .join();
    }
}
