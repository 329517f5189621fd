package io.cairn.client;

import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.auth.KnownNodes;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * How to reach a cluster, such as {@code ClientOptions.defaults().withTimeout(Duration.ofSeconds(5))}.
 *
 * @param credential the file that names the cluster and the caller
 * @param timeout how long a call keeps trying while the cluster does not answer
 * @param staleOk whether names and attributes may be read from a follower, and so be old, while a shard has no leader
 * @param caching whether to cache open files. A client that does not delays nobody, and its input streams read ahead
 *     regardless, so they can miss a write that comes after their opening.
 */
public record ClientOptions(Path credential, Duration timeout, boolean staleOk, boolean caching) {
    private static final Duration LONGEST_TIMEOUT = Duration.ofDays(36_500);

    public ClientOptions {
        if (timeout.isNegative() || timeout.isZero() || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
            throw new IllegalArgumentException("the time-out must be more than zero, and at most 100 years");
        }
    }

    /** The credential that {@code CAIRN_CREDENTIAL} names, or else the local cluster's; a time-out of 60 s. */
    public static ClientOptions defaults() {
        return new ClientOptions(
                pathFrom("CAIRN_CREDENTIAL").orElseGet(() -> home().resolve("credential")),
                Duration.ofSeconds(60),
                false,
                true);
    }

    /** The local cluster's directory: {@code CAIRN_HOME}, or {@code ~/.cairn}. */
    public static Path home() {
        return pathFrom("CAIRN_HOME")
                .orElseGet(() -> pathFrom("HOME")
                        .orElseGet(() -> Path.of(System.getProperty("user.home")))
                        .resolve(".cairn"));
    }

    public ClientOptions withCredential(Path file) {
        return new ClientOptions(file, timeout, staleOk, caching);
    }

    public ClientOptions withTimeout(Duration limit) {
        return new ClientOptions(credential, limit, staleOk, caching);
    }

    public ClientOptions withStaleOk(boolean allowed) {
        return new ClientOptions(credential, timeout, allowed, caching);
    }

    public ClientOptions withCaching(boolean allowed) {
        return new ClientOptions(credential, timeout, staleOk, allowed);
    }

    /** Reads the credential's file. */
    public Credential loadCredential() throws IOException {
        try {
            return KnownNodes.load(credential);
        } catch (NoSuchFileException e) {
            throw new CairnException(
                    ErrorCode.UNAUTHENTICATED,
                    "there is no credential at " + credential + ". Start a local cluster with 'cairn up', or name"
                            + " another cluster's credential in CAIRN_CREDENTIAL.");
        } catch (AccessDeniedException e) {
            throw new CairnException(
                    ErrorCode.UNAUTHENTICATED,
                    "the credential at " + credential + " belongs to another user. Name your own in CAIRN_CREDENTIAL.");
        }
    }

    /** What the other ways to connect start from. Returns once a node has accepted the credential. */
    public Cluster connect() throws IOException {
        Credential loaded = loadCredential();
        Cluster cluster = Cluster.connect(loaded, timeout, staleOk);
        cluster.keep(new KnownNodes(credential, loaded));
        return cluster;
    }

    private static Optional<Path> pathFrom(String variable) {
        return Optional.ofNullable(System.getenv(variable))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
    }
}
