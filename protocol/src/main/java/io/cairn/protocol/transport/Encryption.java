package io.cairn.protocol.transport;

import com.google.protobuf.ByteString;
import io.cairn.protocol.tls.ClusterTrust;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.security.cert.Certificate;
import java.security.cert.CertificateEncodingException;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;

/** The part of a connection that TLS adds. A process that stays on loopback never loads it. */
final class Encryption {
    private Encryption() {}

    /** Puts TLS in front of a pipeline that {@link Handshake#prepare} has set up. */
    static void add(Channel channel, SslHandler tls) {
        tls.setWrapDataSize(Pacer.BATCH_BYTES);
        // The connection has a time-out of its own, and no reason to linger for a peer that has stopped reading.
        tls.setHandshakeTimeoutMillis(0);
        tls.setCloseNotifyFlushTimeoutMillis(100);
        channel.pipeline().addFirst(tls, new Pacer(channel));
        channel.pipeline().get(FrameDecoder.class).encrypted();
    }

    /** The node's certificate in this session, whose key no other process has. */
    static ByteString nodeCertificate(Channel channel) throws IOException {
        SSLEngine engine = channel.pipeline().get(SslHandler.class).engine();
        SSLSession session = engine.getSession();
        Certificate[] chain =
                engine.getUseClientMode() ? session.getPeerCertificates() : session.getLocalCertificates();
        try {
            return ByteString.copyFrom(chain[0].getEncoded());
        } catch (CertificateEncodingException e) {
            throw new SSLException(e);
        }
    }

    /** Whether a connection failed because the node is not of the caller's cluster. */
    static boolean metStranger(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(ClusterTrust.Stranger.class::isInstance);
    }
}
