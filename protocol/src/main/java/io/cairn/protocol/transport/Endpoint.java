package io.cairn.protocol.transport;

import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Service;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;

/** The far end of a connection: one unit (a disk, a shard, or 0) of one service of a node. */
public record Endpoint(String host, int port, Service service, long unit) {
    public static Endpoint of(Node node, Service service, long unit) {
        return new Endpoint(node.getHost(), node.getPort(), service, unit);
    }

    /** Where one node sends another what it replicates: on their second network, if both have one. */
    public static Endpoint between(Node self, Node peer, Service service, long unit) {
        return self.getReplicationHost().isEmpty() || peer.getReplicationHost().isEmpty()
                ? of(peer, service, unit)
                : new Endpoint(peer.getReplicationHost(), peer.getReplicationPort(), service, unit);
    }

    public static Endpoint of(InetSocketAddress address, Service service, long unit) {
        return new Endpoint(address.getHostString(), address.getPort(), service, unit);
    }

    @Override
    public String toString() {
        return NetUtil.toSocketAddressString(host, port);
    }
}
