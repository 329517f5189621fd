package io.cairn.protocol.auth;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.cairn.protocol.wire.TokenContent;
import java.math.BigInteger;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.zip.CRC32C;

/**
 * An invitation for one node, as a word of letters and digits. It is a credential that can only ask for the cluster's
 * key, and always over TLS.
 */
public final class JoinToken {
    private static final String PREFIX = "cairn";
    private static final String FORMAT = "1";
    private static final int RADIX = 36;
    private static final int MAX_CHARACTERS = 4096;
    private static final int MAX_NODES = 3;

    private final Credential credential;

    /** Keeps the first few of the credential's nodes. */
    public JoinToken(Credential issued) {
        List<InetSocketAddress> few = issued.nodes().stream().limit(MAX_NODES).toList();
        this.credential = new Credential(issued.cluster(), few, issued.identity(), issued.secret(), true);
    }

    /** Throws {@link IllegalArgumentException}, with no part of the text in its message, if this is not a token. */
    public static JoinToken parse(String text) {
        String word = text.replaceAll("\\s", "").toLowerCase(Locale.ROOT);
        if (word.length() > MAX_CHARACTERS || !word.matches(PREFIX + "[0-9][a-z0-9]+")) {
            throw new IllegalArgumentException("that is not a join token. 'cairn invite' prints one.");
        }
        if (!word.startsWith(PREFIX + FORMAT)) {
            throw new IllegalArgumentException("the join token has format %s, and this Cairn reads %s."
                    .formatted(word.charAt(PREFIX.length()), FORMAT));
        }
        TokenContent content =
                decode(new BigInteger(word.substring(PREFIX.length() + FORMAT.length()), RADIX).toByteArray());
        ByteBuffer cluster = content.getCluster().asReadOnlyByteBuffer();
        return new JoinToken(new Credential(
                new UUID(cluster.getLong(), cluster.getLong()).toString(),
                content.getNodesList().stream().map(Addresses::parse).toList(),
                content.getIdentity(),
                new Secret(content.getSecret()),
                true));
    }

    public String text() {
        UUID cluster = UUID.fromString(credential.cluster());
        byte[] content = TokenContent.newBuilder()
                .setCluster(ByteString.copyFrom(ByteBuffer.allocate(2 * Long.BYTES)
                        .putLong(cluster.getMostSignificantBits())
                        .putLong(cluster.getLeastSignificantBits())
                        .flip()))
                .setIdentity(credential.identity())
                .setSecret(credential.secret().bytes())
                .addAllNodes(nodes().stream().map(Addresses::print).toList())
                .build()
                .toByteArray();
        // The first byte is a small field tag, so the number is positive and has no leading zero to lose.
        ByteBuffer checked = ByteBuffer.allocate(content.length + Integer.BYTES)
                .put(content)
                .putInt(checksum(content, content.length));
        return PREFIX + FORMAT + new BigInteger(checked.array()).toString(RADIX);
    }

    public String cluster() {
        return credential.cluster();
    }

    /** Where the cluster was when the token was made. */
    public List<InetSocketAddress> nodes() {
        return credential.nodes();
    }

    public Credential credential() {
        return credential;
    }

    private static TokenContent decode(byte[] checked) {
        int length = checked.length - Integer.BYTES;
        try {
            if (length > 0 && ByteBuffer.wrap(checked).getInt(length) == checksum(checked, length)) {
                TokenContent content = TokenContent.parser().parseFrom(checked, 0, length);
                if (content.getCluster().size() == 2 * Long.BYTES && content.getNodesCount() > 0) {
                    return content;
                }
            }
            throw damaged();
        } catch (InvalidProtocolBufferException e) {
            throw damaged();
        }
    }

    private static IllegalArgumentException damaged() {
        return new IllegalArgumentException("the join token is cut short or mistyped. Copy all of it again.");
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }
}
