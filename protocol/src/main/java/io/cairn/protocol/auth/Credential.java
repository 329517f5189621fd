package io.cairn.protocol.auth;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.cairn.protocol.wire.Identity;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * All that a client needs: which cluster, where to find it, who the client is, and the proof.
 *
 * @param cluster the cluster's name, which pins its certificate authority
 * @param nodes some nodes to ask for the cluster map
 * @param identity an encoded {@link io.cairn.protocol.wire.Identity}
 * @param tlsOnLoopback whether to encrypt even what does not leave the machine
 */
public record Credential(
        String cluster, List<InetSocketAddress> nodes, ByteString identity, Secret secret, boolean tlsOnLoopback) {
    private static final String KIND = "credential";

    public static Credential load(Path file) throws IOException {
        return KeyFile.read(
                file,
                KIND,
                values -> new Credential(
                        values.get("cluster"),
                        Addresses.parseAll(values.get("nodes")),
                        values.getBytes("identity"),
                        new Secret(values.getBytes("secret")),
                        values.getFlag(KeyFile.TLS_ON_LOOPBACK)));
    }

    /** What the credential says of itself. Only a node can tell whether that is true. */
    public Identity claimed() {
        try {
            return Identity.parseFrom(identity);
        } catch (InvalidProtocolBufferException damaged) {
            return Identity.getDefaultInstance();
        }
    }

    public Credential withNodes(List<InetSocketAddress> others) {
        return new Credential(cluster, List.copyOf(others), identity, secret, tlsOnLoopback);
    }

    public void save(Path file) throws IOException {
        KeyFile.write(
                file,
                KIND,
                Map.of(
                        "cluster",
                        cluster,
                        "nodes",
                        Addresses.printAll(nodes),
                        "identity",
                        KeyFile.encode(identity),
                        "secret",
                        KeyFile.encode(secret.bytes()),
                        KeyFile.TLS_ON_LOOPBACK,
                        String.valueOf(tlsOnLoopback)));
    }
}
