package io.cairn.system.fault.rig;

import com.google.protobuf.ByteString;
import com.google.protobuf.Parser;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.auth.Credential;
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
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.Stat;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.List;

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
        Location.Builder location =
                Location.newBuilder().setBase(Defaults.ROOT_INODE).setPath(ByteString.copyFromUtf8(path));
        MetadataRequest stat = MetadataRequest.newBuilder()
                .setStaleOk(true)
                .setStat(Stat.newBuilder().setLocation(location))
                .build();
        Endpoint shard = Endpoint.of(member.config().address(), Service.SERVICE_METADATA, Defaults.ROOT_SHARD);
        return dialer.call(shard, stat, MetadataReply.parser(), TIMEOUT)
                .handle((_, failure) -> failure == null)
                .join();
    }

    @Override
    public void close() {
        dialer.close();
        EventLoops.stop(loop);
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
