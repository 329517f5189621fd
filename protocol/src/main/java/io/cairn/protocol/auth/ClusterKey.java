package io.cairn.protocol.auth;

import com.google.protobuf.ByteString;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.KeyMaterial;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The root of a cluster's trust, which only its nodes hold: a secret, and the key of its certificate authority. A
 * credential's secret is derived from the first and the credential's identity, so a node can check any credential
 * without a table, and no holder can alter its identity.
 */
public final class ClusterKey {
    /** The user that every cluster starts with. */
    public static final Identity FOUNDER = Identity.newBuilder()
            .setName("admin")
            .setCredential(1)
            .setAdministrator(true)
            .build();

    private static final String KIND = "cluster key";

    private final KeyMaterial material;
    private final String cluster;
    private final Secret secret;

    public ClusterKey(KeyMaterial material) {
        this.material = material;
        this.cluster = clusterOf(material.getAuthorityPublic().toByteArray());
        this.secret = new Secret(material.getSecret());
    }

    /** The key of a new cluster. */
    public static ClusterKey generate() {
        KeyPair authority = EcKeys.generate();
        return new ClusterKey(KeyMaterial.newBuilder()
                .setSecret(Secret.randomBytes())
                .setAuthorityPublic(ByteString.copyFrom(authority.getPublic().getEncoded()))
                .setAuthorityPrivate(ByteString.copyFrom(authority.getPrivate().getEncoded()))
                .build());
    }

    /** A cluster is named by a hash of its authority's public key, so whatever names the cluster also pins that. */
    public static String clusterOf(byte[] authorityPublicKey) {
        try {
            ByteBuffer hash =
                    ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(authorityPublicKey));
            return new UUID(hash.getLong(), hash.getLong()).toString();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java has SHA-256", e);
        }
    }

    public static ClusterKey load(Path file) throws IOException {
        return KeyFile.read(
                file,
                KIND,
                values -> new ClusterKey(KeyMaterial.newBuilder()
                        .setSecret(values.getBytes("secret"))
                        .setAuthorityPublic(values.getBytes("authority.public"))
                        .setAuthorityPrivate(values.getBytes("authority.private"))
                        .setTlsOnLoopback(values.getFlag(KeyFile.TLS_ON_LOOPBACK))
                        .build()));
    }

    public void save(Path file) throws IOException {
        KeyFile.write(
                file,
                KIND,
                Map.of(
                        "secret",
                        KeyFile.encode(material.getSecret()),
                        "authority.public",
                        KeyFile.encode(material.getAuthorityPublic()),
                        "authority.private",
                        KeyFile.encode(material.getAuthorityPrivate()),
                        KeyFile.TLS_ON_LOOPBACK,
                        String.valueOf(tlsOnLoopback())));
    }

    public String cluster() {
        return cluster;
    }

    public Secret secret() {
        return secret;
    }

    public KeyPair authority() {
        return EcKeys.decode(material.getAuthorityPublic(), material.getAuthorityPrivate());
    }

    /** All of it, for a node that joins. */
    public KeyMaterial material() {
        return material;
    }

    /** Whether the nodes refuse plain text even on loopback. */
    public boolean tlsOnLoopback() {
        return material.getTlsOnLoopback();
    }

    public ClusterKey withTlsOnLoopback() {
        return new ClusterKey(material.toBuilder().setTlsOnLoopback(true).build());
    }

    /** A credential that finds the cluster through {@code nodes}. Only one with a number can be revoked. */
    public Credential issue(Identity identity, List<InetSocketAddress> nodes) {
        ByteString encoded = identity.toByteString();
        return new Credential(cluster, List.copyOf(nodes), encoded, secretOf(encoded), tlsOnLoopback());
    }

    /** The credential of the {@link #FOUNDER}, whose files get this owner. */
    public Credential issueFounder(int uid, int gid, List<InetSocketAddress> nodes) {
        return issue(FOUNDER.toBuilder().setUid(uid).setGid(gid).build(), nodes);
    }

    /** An administrator's credential that cannot be revoked, so nodes admit it at any time. It is never to be saved. */
    public Credential issueToSelf(String name, List<InetSocketAddress> nodes) {
        return issue(Identity.newBuilder().setName(name).setAdministrator(true).build(), nodes);
    }

    public Secret secretOf(ByteString identity) {
        return new Secret(secret.sign(ByteString.copyFromUtf8("credential"), identity));
    }
}
