package io.cairn.protocol.auth;

import static java.util.stream.Collectors.joining;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.cairn.protocol.wire.Identity;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/**
 * All that a client needs: which cluster, where to find it, who the client is, and the proof.
 *
 * @param nodes some nodes to ask for the cluster map
 * @param identity an encoded {@link io.cairn.protocol.wire.Identity}
 */
public record Credential(String cluster, List<InetSocketAddress> nodes, ByteString identity, Secret secret) {
    private static final String KIND = "credential";

    public static Credential load(Path file) throws IOException {
        return KeyFile.read(
                file,
                KIND,
                values -> new Credential(
                        values.get("cluster"),
                        Arrays.stream(values.get("nodes").split("[,\\s]+"))
                                .map(Credential::address)
                                .toList(),
                        ByteString.copyFrom(Base64.getDecoder().decode(values.get("identity"))),
                        Secret.decode(values.get("secret"))));
    }

    /** What the credential says of itself. Only a node can tell whether that is true. */
    public boolean isAdministrator() {
        try {
            return Identity.parseFrom(identity).getAdministrator();
        } catch (InvalidProtocolBufferException damaged) {
            return false;
        }
    }

    public void save(Path file) throws IOException {
        KeyFile.write(
                file,
                KIND,
                Map.of(
                        "cluster", cluster,
                        "nodes",
                                nodes.stream()
                                        .map(NetUtil::toSocketAddressString)
                                        .collect(joining(" ")),
                        "identity", Base64.getEncoder().encodeToString(identity.toByteArray()),
                        "secret", secret.encode()));
    }

    private static InetSocketAddress address(String text) {
        URI uri = URI.create("cairn://" + text);
        if (uri.getHost() == null || uri.getPort() < 0) {
            throw new IllegalArgumentException("'" + text + "' is not HOST:PORT");
        }
        return new InetSocketAddress(uri.getHost(), uri.getPort());
    }
}
