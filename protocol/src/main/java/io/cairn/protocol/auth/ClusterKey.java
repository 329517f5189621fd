package io.cairn.protocol.auth;

import com.google.protobuf.ByteString;
import io.cairn.protocol.wire.Identity;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The root of a cluster's trust, which only its nodes hold. A credential's secret is derived from this key and the
 * credential's identity, so a node can check any credential without a table, and no holder can alter its identity.
 */
public record ClusterKey(String cluster, Secret secret) {
    private static final String KIND = "cluster key";

    /** The key of a new cluster. */
    public static ClusterKey generate() {
        return new ClusterKey(
                UUID.randomUUID().toString(), new Secret(Secret.randomBytes().toByteArray()));
    }

    public static ClusterKey load(Path file) throws IOException {
        return KeyFile.read(
                file, KIND, values -> new ClusterKey(values.get("cluster"), Secret.decode(values.get("secret"))));
    }

    public void save(Path file) throws IOException {
        KeyFile.write(file, KIND, Map.of("cluster", cluster, "secret", secret.encode()));
    }

    /** A credential that finds the cluster through {@code nodes}. */
    public Credential issue(Identity identity, List<InetSocketAddress> nodes) {
        ByteString encoded = identity.toByteString();
        return new Credential(cluster, List.copyOf(nodes), encoded, secretOf(encoded));
    }

    public Secret secretOf(ByteString identity) {
        return new Secret(
                secret.sign(ByteString.copyFromUtf8("credential"), identity).toByteArray());
    }
}
