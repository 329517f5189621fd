package io.cairn.node.dashboard;

import static io.cairn.protocol.wire.DashboardPass.Scope.DASHBOARD;
import static io.cairn.protocol.wire.DashboardPass.Scope.METRICS;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Revocations;
import io.cairn.protocol.wire.Identity;
import java.time.Instant;
import java.util.Base64;
import org.junit.jupiter.api.Test;

class PassesTest {
    private static final Identity ADMINISTRATOR =
            Identity.newBuilder().setAdministrator(true).build();

    private Instant now = Instant.parse("2027-01-01T00:00:00Z");
    private final Passes passes = ofNewCluster();

    @Test
    void aDashboardsTokenExpiresAndOneForMetricsDoesNot() throws CairnException {
        String dashboard = passes.issue(ADMINISTRATOR, DASHBOARD);
        String metrics = passes.issue(ADMINISTRATOR, METRICS);
        now = now.plus(Passes.LIFETIME);
        passes.check(dashboard, DASHBOARD);

        now = now.plusSeconds(1);

        assertThatThrownBy(() -> passes.check(dashboard, DASHBOARD)).hasMessageContaining("expired");
        assertThatNoException().isThrownBy(() -> passes.check(metrics, METRICS));
    }

    @Test
    void anotherClustersTokenIsRefused() {
        String token = ofNewCluster().issue(ADMINISTRATOR, DASHBOARD);

        assertThatThrownBy(() -> passes.check(token, DASHBOARD)).hasMessageContaining("not issued by this cluster");
    }

    @Test
    void aTokenWithAnyByteChangedIsRefused() {
        byte[] token = Base64.getUrlDecoder().decode(passes.issue(ADMINISTRATOR, DASHBOARD));
        for (int i = 0; i < token.length; i++) {
            byte[] changed = token.clone();
            changed[i] ^= 1;
            assertThatThrownBy(() -> passes.check(Base64.getUrlEncoder().encodeToString(changed), DASHBOARD))
                    .hasMessageContaining("damaged");
        }
    }

    private Passes ofNewCluster() {
        return new Passes(ClusterKey.generate().secret(), new Revocations(() -> {}), () -> now);
    }
}
