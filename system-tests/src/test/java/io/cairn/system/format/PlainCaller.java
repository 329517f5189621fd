package io.cairn.system.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.wire.Challenge;
import io.cairn.protocol.wire.Hello;
import io.cairn.protocol.wire.Proof;
import io.cairn.protocol.wire.Service;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Speaks version 1 of the wire as docs/formats.md gives it, with none of Cairn's transport. */
final class PlainCaller implements AutoCloseable {
    static final int HANDSHAKE = 0;
    static final int CALL = 1;
    static final int REPLY = 3;
    static final int FAILURE = 4;

    private static final long VERSION = 1;

    private final InetSocketAddress node;
    private final Socket socket;

    PlainCaller(InetSocketAddress node) throws IOException {
        this.node = node;
        this.socket = new Socket(node.getAddress(), node.getPort());
    }

    void greet(Credential credential, Service service) throws IOException, GeneralSecurityException {
        Hello hello = Hello.newBuilder()
                .setCluster(credential.cluster())
                .setIdentity(credential.identity())
                .setNonce(ByteString.copyFrom(new byte[32]))
                .setService(service)
                .build();
        send(HANDSHAKE, VERSION, hello);
        Challenge challenge = Challenge.parseFrom(receive(HANDSHAKE, VERSION));
        send(HANDSHAKE, VERSION, proof(credential, "caller", hello, challenge));
        assertThat(Proof.parseFrom(receive(HANDSHAKE, VERSION))).isEqualTo(proof(credential, "node", hello, challenge));
    }

    void send(int kind, long id, MessageLite message) throws IOException {
        DataOutputStream out = new DataOutputStream(socket.getOutputStream());
        out.writeByte(kind);
        out.writeLong(id);
        out.writeInt(message.getSerializedSize());
        out.writeInt(0);
        message.writeTo(out);
    }

    /** The message of the next frame, which must be such a one. */
    byte[] receive(int kind, long id) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        assertThat(in.readUnsignedByte()).as("the frame's kind").isEqualTo(kind);
        assertThat(in.readLong()).as("the frame's id").isEqualTo(id);
        int length = in.readInt();
        assertThat(in.readInt()).as("the payload's length").isZero();
        return in.readNBytes(length);
    }

    private Proof proof(Credential credential, String side, Hello hello, Challenge challenge)
            throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(credential.secret().bytes().toByteArray(), "HmacSHA256"));
        String binding = node.getAddress().getHostAddress() + " " + node.getPort();
        byte[][] parts = {
            side.getBytes(UTF_8),
            binding.getBytes(UTF_8),
            hello.toByteArray(),
            challenge.getNonce().toByteArray()
        };
        for (byte[] part : parts) {
            mac.update(ByteBuffer.allocate(Integer.BYTES).putInt(0, part.length));
            mac.update(part);
        }
        return Proof.newBuilder().setMac(ByteString.copyFrom(mac.doFinal())).build();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
