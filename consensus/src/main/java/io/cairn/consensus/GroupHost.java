package io.cairn.consensus;

import java.io.Closeable;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The groups of one process, kept in one directory and reached through one {@link Transport}. Groups are numbered: 0
 * for the manager, and from 1 for the shards. Opening one blocks on the disk, so keep it off event loops.
 */
public interface GroupHost extends Closeable {
    /**
     * Opens the group, creating it if this directory has never held it. Every founder must name the same members,
     * itself among them; they are ignored once the group exists. A member that lost its directory must not found again.
     */
    Group found(int group, Set<String> members) throws IOException;

    /** Opens the group. If this directory has never held it, it is empty until its leader adds this member. */
    Group join(int group) throws IOException;

    /**
     * Copies an open group's rows, with all that its member had logged at the call. A group has one export at a time. It
     * blocks on the disk.
     */
    Export export(int group) throws IOException;

    /**
     * Handles what another member gave to its {@link Transport}, and gives the reply. It does not block, so it may be
     * called on an event loop. The host keeps the message, and the caller the reply.
     */
    CompletableFuture<byte[]> receive(byte[] message);
}
