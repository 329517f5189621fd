package io.cairn.node;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.cairn.manager.member.Seats;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Node;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.List;
import java.util.Set;

/**
 * Who this process is to the rest of the cluster.
 *
 * @param self its entry for the map, with an incarnation that is drawn anew at each start
 * @param founders a new cluster's first entries; empty for a node that joins
 * @param credential what it calls other nodes with, and itself
 */
record Profile(Node self, List<Node> founders, Credential credential) {
    static Profile of(NodeConfig config, ClusterKey key) {
        InetSocketAddress address = config.address();
        Node.Builder self = entry(config.name(), address)
                .setRack(config.rack())
                .addAllRoles(config.roles())
                .setIncarnation(new SecureRandom().nextLong(1, Long.MAX_VALUE));
        InetSocketAddress replication = config.replicationAddress();
        if (replication != null) {
            self.setReplicationHost(replication.getHostString()).setReplicationPort(replication.getPort());
        }
        // Sorted, so that the order in which each founder was told of the others does not matter.
        List<Node> founders = config.founders().stream()
                .sorted(comparing(NodeConfig.Founder::name))
                .map(founder -> entry(founder.name(), founder.address()).build())
                .toList();
        Identity identity = Identity.newBuilder()
                .setName(config.name())
                .setAdministrator(true)
                .setNode(true)
                .build();
        return new Profile(self.build(), Seats.founding(founders), key.issue(identity, List.of(address)));
    }

    /** The first members of the manager and of the root shard. */
    Set<String> foundingMembers() {
        return Seats.holders(founders, Seats.MANAGER).stream()
                .map(Node::getName)
                .collect(toSet());
    }

    private static Node.Builder entry(String name, InetSocketAddress address) {
        return Node.newBuilder().setName(name).setHost(address.getHostString()).setPort(address.getPort());
    }
}
