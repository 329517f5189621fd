package io.cairn.protocol.auth;

import com.google.protobuf.ByteString;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;

/** Key pairs on the curve P-256, which every browser takes. */
public final class EcKeys {
    private EcKeys() {}

    public static KeyPair generate() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"));
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java has P-256", e);
        }
    }

    static KeyPair decode(ByteString publicKey, ByteString privateKey) {
        try {
            KeyFactory keys = KeyFactory.getInstance("EC");
            return new KeyPair(
                    keys.generatePublic(new X509EncodedKeySpec(publicKey.toByteArray())),
                    keys.generatePrivate(new PKCS8EncodedKeySpec(privateKey.toByteArray())));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("the cluster key is damaged. Copy it from another node.", e);
        }
    }
}
