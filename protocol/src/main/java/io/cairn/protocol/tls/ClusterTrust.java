package io.cairn.protocol.tls;

import io.cairn.protocol.auth.ClusterKey;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProtocols;
import io.netty.handler.ssl.SslProvider;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Trusts the nodes of one cluster, and nothing else. It checks no address, since nodes move and have several, and no
 * date, since clocks jump. Neither is needed: the node must go on to prove that it holds the cluster's key.
 */
public final class ClusterTrust extends X509ExtendedTrustManager {
    /** The certificate is not from this cluster's authority. */
    public static final class Stranger extends CertificateException {
        private static final long serialVersionUID = 1;

        private Stranger() {
            super("its certificate is not from the credential's cluster");
        }
    }

    private final String cluster;

    public ClusterTrust(String cluster) {
        this.cluster = cluster;
    }

    /** The caller's side of TLS 1.3. */
    public static SslContext contextFor(String cluster) throws SSLException {
        return SslContextBuilder.forClient()
                .sslProvider(SslProvider.OPENSSL)
                .protocols(SslProtocols.TLS_v1_3)
                .endpointIdentificationAlgorithm(null)
                .trustManager(new ClusterTrust(cluster))
                .build();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws Stranger {
        if (chain.length != 2
                || !ClusterKey.clusterOf(chain[1].getPublicKey().getEncoded()).equals(cluster)) {
            throw new Stranger();
        }
        try {
            chain[0].verify(chain[1].getPublicKey());
        } catch (GeneralSecurityException e) {
            throw new Stranger();
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine) throws Stranger {
        checkServerTrusted(chain, authType);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket) throws Stranger {
        checkServerTrusted(chain, authType);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws Stranger {
        throw new Stranger();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine) throws Stranger {
        throw new Stranger();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket) throws Stranger {
        throw new Stranger();
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
