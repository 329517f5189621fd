package io.cairn.metadata.trash;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.auth.Secret;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.TrashKey;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Seals the place where a scan of the trash goes on, which may be a name that its caller must not see. */
public final class Cursors {
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;

    private final SecretKey key;

    public Cursors(Tokens tokens) {
        key = new SecretKeySpec(tokens.keyFor("trash cursors").toByteArray(), "AES");
    }

    public ByteString seal(TrashKey place) {
        ByteString nonce = Secret.randomBytes().substring(0, NONCE_BYTES);
        try {
            return nonce.concat(
                    ByteString.copyFrom(cipher(Cipher.ENCRYPT_MODE, nonce).doFinal(place.toByteArray())));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java has AES-GCM", e);
        }
    }

    /** An empty cursor stands for the start. */
    public TrashKey open(ByteString cursor) throws Refusal {
        if (cursor.isEmpty()) {
            return TrashKey.getDefaultInstance();
        }
        if (cursor.size() < NONCE_BYTES + TAG_BITS / Byte.SIZE) {
            throw foreign();
        }
        try {
            return TrashKey.parseFrom(cipher(Cipher.DECRYPT_MODE, cursor.substring(0, NONCE_BYTES))
                    .doFinal(cursor.substring(NONCE_BYTES).toByteArray()));
        } catch (GeneralSecurityException | InvalidProtocolBufferException _) {
            throw foreign();
        }
    }

    private Cipher cipher(int mode, ByteString nonce) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, nonce.toByteArray()));
        return cipher;
    }

    private static Refusal foreign() {
        return Refusal.of(ErrorCode.EINVAL, "the cursor is not from a page of this cluster's trash");
    }
}
