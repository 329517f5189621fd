package io.cairn.protocol.auth;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A key for HMAC-SHA256. It never prints its bytes. */
public final class Secret {
    public static final int BYTES = 32;

    private static final String ALGORITHM = "HmacSHA256";
    private static final SecureRandom RANDOM = new SecureRandom();

    private final SecretKeySpec key;

    public Secret(ByteString bytes) {
        key = new SecretKeySpec(bytes.toByteArray(), ALGORITHM);
    }

    /** 256 unpredictable bits. */
    public static ByteString randomBytes() {
        byte[] bytes = new byte[BYTES];
        RANDOM.nextBytes(bytes);
        return ByteString.copyFrom(bytes);
    }

    public ByteString bytes() {
        return ByteString.copyFrom(key.getEncoded());
    }

    public ByteString sign(ByteString... parts) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            for (ByteString part : parts) {
                // With its length in front, no byte can pass from one part to the next.
                mac.update(ByteBuffer.allocate(Integer.BYTES).putInt(0, part.size()));
                mac.update(part.asReadOnlyByteBuffer());
            }
            return ByteString.copyFrom(mac.doFinal());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java has " + ALGORITHM, e);
        }
    }

    public boolean signed(ByteString signature, ByteString... parts) {
        return MessageDigest.isEqual(sign(parts).toByteArray(), signature.toByteArray());
    }
}
