package io.cairn.system.watch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.cairn.cli.local.LocalCluster;
import io.cairn.client.Cairn;
import io.cairn.protocol.wire.DashboardPass;
import io.cairn.system.Jvms;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EncryptedDashboardTest {
    @Test
    void aScraperThatTrustsTheClustersAuthorityIsServedOverHttpsAlone(@TempDir Path home) throws Exception {
        LocalCluster cluster = new LocalCluster(home, Jvms.nodeFlags());
        cluster.up(LocalCluster.Options.DEFAULT
                .port(LocalCluster.freePort())
                .nodes(1)
                .tls(true));
        try (Cairn cairn = Cairn.connect(cluster.clientOptions());
                HttpClient scraper = HttpClient.newBuilder()
                        .sslContext(trusting(cairn.monitor().authority()))
                        .build()) {
            String site = await().atMost(Duration.ofSeconds(60))
                    .until(() -> cairn.monitor().activity(), activity -> activity.getNodesCount() == 1)
                    .getNodes(0)
                    .getDashboard();
            String token = cairn.monitor().token(DashboardPass.Scope.METRICS);

            assertThat(site).startsWith("https://");
            assertThat(scrape(scraper, site, token)).contains("cairn_cluster_nodes 1");
            assertThatIOException().isThrownBy(() -> scrape(scraper, site.replace("https", "http"), token));
        } finally {
            cluster.down();
        }
    }

    private static String scrape(HttpClient scraper, String site, String token)
            throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(site + "metrics"))
                .header("Authorization", "Bearer " + token)
                .build();
        return scraper.send(request, HttpResponse.BodyHandlers.ofString()).body();
    }

    private static SSLContext trusting(String pem) throws Exception {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        store.setCertificateEntry(
                "cluster",
                CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(pem.getBytes(US_ASCII))));
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }
}
