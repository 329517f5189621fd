package io.cairn.system.fault.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A network namespace with nothing but loopback. It has no name, so it ends with its last thread. Each node runs under
 * a group of its own, which marks the connections that it opens; its port tells those that it accepts.
 */
public final class Network {
    private static final String TABLE = """
            table ip cairn {
                chain marks { type filter hook output priority 0; }
                chain cuts { type filter hook input priority 0; }
            }
            """;

    /** One side of a connection. Clients have no mark, and listen on no port. */
    public record Party(int gid, int port) {}

    private final Path namespace;

    /** Moves the calling thread in, for good. */
    Network() {
        Kernel.leaveNetwork();
        namespace = currentNamespace();
        Kernel.run("ip", "link", "set", "lo", "up");
        nft(TABLE);
    }

    void admit(Party node) {
        nft("add rule ip cairn marks ct state new meta skgid %d ct mark set %d".formatted(node.gid(), node.gid()));
    }

    public Party clients() {
        return new Party(0, 0);
    }

    /** Drops all packets between the two. */
    public void cut(Party one, Party other) {
        nft(packets(one, other) + packets(other, one));
    }

    /** Drops the packets that go one way, whoever opened the connection. */
    public void cutPackets(Party from, Party to) {
        nft(packets(from, to));
    }

    /** Drops the connections that one opens to the other, and leaves those of the other alone. */
    public void cutCalls(Party caller, Party callee) {
        nft(rule(caller, callee, "drop"));
    }

    public void heal() {
        nft("flush chain ip cairn cuts");
    }

    private static String packets(Party from, Party to) {
        return rule(from, to, "ct direction original drop") + rule(to, from, "ct direction reply drop");
    }

    private static String rule(Party caller, Party callee, String verdict) {
        return "add rule ip cairn cuts meta l4proto tcp ct mark %d ct original proto-dst %d %s;"
                .formatted(caller.gid(), callee.port(), verdict);
    }

    private void nft(String commands) {
        if (!currentNamespace().equals(namespace)) {
            throw new IllegalStateException("this thread is outside the rig's network, and must leave the firewall be");
        }
        Kernel.run("nft", commands);
    }

    private static Path currentNamespace() {
        try {
            return Files.readSymbolicLink(Path.of("/proc/thread-self/ns/net"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
