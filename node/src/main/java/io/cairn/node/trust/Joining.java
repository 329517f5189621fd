package io.cairn.node.trust;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.JoinToken;
import io.cairn.protocol.auth.Secret;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.KeyMaterial;
import io.cairn.protocol.wire.Redeem;
import io.cairn.protocol.wire.Service;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

/** Trades a join token for the cluster's key. */
public final class Joining {
    private static final Duration ATTEMPT = Duration.ofSeconds(4);
    private static final Duration PAUSE = Duration.ofMillis(100);

    private Joining() {}

    /**
     * Writes the key file for a node of this name. After a lost reply or a crash, calling it again with the same file
     * succeeds for as long as the token lasts, while anybody else is told that the token is used.
     */
    public static void redeem(JoinToken token, String node, Path keyFile, Duration timeout) throws IOException {
        Path claimFile = keyFile.toAbsolutePath().resolveSibling(keyFile.getFileName() + ".claim");
        if (Files.notExists(claimFile)) {
            PrivateFiles.createDirectories(Objects.requireNonNull(claimFile.getParent()));
            PrivateFiles.write(claimFile, Secret.randomBytes().toByteArray());
        }
        Redeem request = Redeem.newBuilder()
                .setNode(node)
                .setClaim(ByteString.copyFrom(Files.readAllBytes(claimFile)))
                .build();
        EventLoop loop = EventLoops.start("join");
        try (Dialer dialer = new Dialer(loop, token.credential())) {
            new ClusterKey(ask(dialer, token.nodes(), request, timeout)).save(keyFile);
        } finally {
            EventLoops.stop(loop);
        }
    }

    private static KeyMaterial ask(Dialer dialer, List<InetSocketAddress> nodes, Redeem request, Duration timeout)
            throws IOException {
        long deadline = System.nanoTime() + timeout.toNanos();
        for (int turn = 0; ; turn++) {
            Endpoint node = Endpoint.of(nodes.get(turn % nodes.size()), Service.SERVICE_JOIN, 0);
            try {
                return Futures.await(dialer.call(node, request, KeyMaterial.parser(), ATTEMPT));
            } catch (CairnException e) {
                if (e.code() != ErrorCode.UNAVAILABLE && e.code() != ErrorCode.NOT_LEADER) {
                    throw new CairnException(e.code(), "cannot join: " + e.getMessage());
                }
                if (System.nanoTime() - deadline >= 0) {
                    throw new CairnException(
                            ErrorCode.UNAVAILABLE,
                            "cannot join: %s. See that the cluster runs and can be reached, and try the same token again."
                                    .formatted(e.getMessage()));
                }
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }
}
