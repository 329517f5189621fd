package io.cairn.protocol.tls;

import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.EcKeys;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProtocols;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * What a node shows to those who connect. Its key is only ever in memory. It is made when first needed, and again for the
 * first connection of each day; open connections are not affected. Any thread may call it.
 */
public final class NodeCertificate {
    private static final Duration RENEWAL = Duration.ofDays(1);
    /** To either side of its making. Only browsers look at that. */
    private static final Duration VALIDITY = Duration.ofDays(3);

    private record Issued(Instant at, SslContext context, X509Certificate authority) {}

    private final ClusterKey key;
    private final InstantSource wallClock;
    private final Set<String> hosts = new LinkedHashSet<>(List.of("localhost", "127.0.0.1"));
    private @Nullable Issued issued;

    public NodeCertificate(ClusterKey key, InstantSource wallClock) {
        this.key = key;
        this.wallClock = wallClock;
    }

    /** Names a host in the certificate, for browsers. */
    public synchronized void addHost(String host) {
        if (hosts.add(host)) {
            issued = null;
        }
    }

    /** Loads the libraries and makes the certificate now, so that no caller waits for that. */
    public void prepare() throws SSLException {
        current();
    }

    /** The node's side of TLS 1.3, for one connection. */
    public SslHandler newHandler(ByteBufAllocator buffers) throws SSLException {
        return current().context().newHandler(buffers);
    }

    /** The cluster's authority, for a browser or a scraper to trust. */
    public String authorityPem() throws SSLException {
        try {
            String lines = Base64.getMimeEncoder(64, new byte[] {'\n'})
                    .encodeToString(current().authority().getEncoded());
            return "-----BEGIN CERTIFICATE-----\n" + lines + "\n-----END CERTIFICATE-----\n";
        } catch (GeneralSecurityException e) {
            throw new SSLException(e);
        }
    }

    private synchronized Issued current() throws SSLException {
        Instant now = wallClock.instant();
        // A clock that steps back only causes a renewal too.
        if (issued == null || Duration.between(issued.at(), now).abs().compareTo(RENEWAL) >= 0) {
            issued = issue(now);
        }
        return issued;
    }

    private Issued issue(Instant now) throws SSLException {
        try {
            Authority authority = new Authority(key);
            KeyPair own = EcKeys.generate();
            X509Certificate certificate =
                    authority.certify(own.getPublic(), hosts, now.minus(VALIDITY), now.plus(VALIDITY));
            SslContext context = SslContextBuilder.forServer(own.getPrivate(), certificate, authority.certificate())
                    .sslProvider(SslProvider.OPENSSL)
                    .protocols(SslProtocols.TLS_v1_3)
                    // It asks for no certificate, so there is no need to load the system's authorities.
                    .trustManager(authority.certificate())
                    .build();
            return new Issued(now, context, authority.certificate());
        } catch (GeneralSecurityException | IOException e) {
            throw new SSLException("cannot make this node's certificate: " + e.getMessage(), e);
        }
    }
}
