package io.cairn.node.raft;

import io.cairn.consensus.disk.GroupMemory;
import io.cairn.node.link.Peers;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.transport.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What a node lends to each of its seats.
 *
 * @param founders the first members of a new cluster's groups; empty unless this node was told to found one
 * @param onNews called when a seat's report has changed
 * @param onStopped called when a running member can no longer write its files
 * @param onFailure called when a seat's files cannot be used, which the node cannot mend by itself
 */
public record Premises(
        String name,
        long incarnation,
        Path directory,
        Set<String> founders,
        Server server,
        Credential credential,
        Peers peers,
        DiskWitnesses witnesses,
        GroupMemory memory,
        Role role,
        Runnable onNews,
        Consumer<Throwable> onStopped,
        Consumer<IOException> onFailure) {}
