package io.cairn.node.dashboard;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.auth.Revocations;
import io.cairn.protocol.auth.Secret;
import io.cairn.protocol.wire.DashboardPass;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;

/** Issues and checks the web server's tokens. They are signed with the cluster's key, so any node can do both. */
public final class Passes {
    static final Duration LIFETIME = Duration.ofHours(12);

    private static final ByteString PURPOSE = ByteString.copyFromUtf8("dashboard pass");
    private static final int SIGNATURE_BYTES = 32;

    private final Secret secret;
    private final Revocations revocations;
    private final InstantSource wallClock;

    public Passes(Secret secret, Revocations revocations, InstantSource wallClock) {
        this.secret = secret;
        this.revocations = revocations;
        this.wallClock = wallClock;
    }

    public String issue(Identity holder, DashboardPass.Scope scope) {
        DashboardPass.Builder pass = DashboardPass.newBuilder()
                .setScope(scope)
                .setHolder(holder.toBuilder().clearGroups());
        if (scope != DashboardPass.Scope.METRICS) {
            pass.setExpiresSeconds(wallClock.instant().plus(LIFETIME).getEpochSecond());
        }
        ByteString encoded = pass.build().toByteString();
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(secret.sign(PURPOSE, encoded).concat(encoded).toByteArray());
    }

    /** Fails with {@code UNAUTHENTICATED} for a token that is no good, and {@code EPERM} for one that is not enough. */
    void check(String token, DashboardPass.Scope needed) throws CairnException {
        DashboardPass pass = decode(token);
        if (pass.getScope() != DashboardPass.Scope.METRICS
                && wallClock.instant().getEpochSecond() > pass.getExpiresSeconds()) {
            throw unauthenticated("the token has expired");
        }
        revocations.check(pass.getHolder());
        Audience.ADMINISTRATORS.require(pass.getHolder());
        if (pass.getScope() != DashboardPass.Scope.DASHBOARD && pass.getScope() != needed) {
            throw new CairnException(ErrorCode.EPERM, "this token opens only /metrics");
        }
    }

    private DashboardPass decode(String token) throws CairnException {
        if (token.isEmpty()) {
            throw unauthenticated("this needs an administrator's token");
        }
        try {
            ByteString bytes = ByteString.copyFrom(Base64.getUrlDecoder().decode(token));
            if (bytes.size() > SIGNATURE_BYTES
                    && secret.signed(bytes.substring(0, SIGNATURE_BYTES), PURPOSE, bytes.substring(SIGNATURE_BYTES))) {
                return DashboardPass.parseFrom(bytes.substring(SIGNATURE_BYTES));
            }
        } catch (IllegalArgumentException | InvalidProtocolBufferException _) {
            throw unauthenticated("the token is damaged");
        }
        throw unauthenticated("the token is damaged, or was not issued by this cluster");
    }

    private static CairnException unauthenticated(String why) {
        return new CairnException(ErrorCode.UNAUTHENTICATED, why + ". 'cairn dashboard' prints a new one.");
    }
}
