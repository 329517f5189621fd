package io.cairn.client.file;

import io.cairn.client.capability.Claimant;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.SetAttributes;
import io.cairn.protocol.wire.User;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** A client's open files. For the client's thread. */
public final class OpenFiles implements Claimant {
    private static final long MAX_DIRTY_BYTES = 192 << 20;
    private static final long MAX_READ_AHEAD_BYTES = 128 << 20;

    /** How much of what it has read a client keeps. */
    public enum Caching {
        /** Nothing, so that it delays nobody. */
        NOTHING,
        OPEN_FILES,
        /** Closed files too, for a cache above that outlives them. */
        EVERYTHING
    }

    private final Holder holder;
    private final Caching caching;
    private final Map<Long, OpenFile> files = new LinkedHashMap<>();
    private final Budget dirtyBytes = new Budget(MAX_DIRTY_BYTES);
    private final Budget readAheadBytes = new Budget(MAX_READ_AHEAD_BYTES);

    public OpenFiles(Holder holder, Caching caching) {
        this.holder = holder;
        this.caching = caching;
        holder.enlist(this);
    }

    /** The interest to ask for on a file that is being opened. */
    public Interest want() {
        return caching == Caching.NOTHING ? Interest.INTEREST_READ : Interest.INTEREST_CACHE;
    }

    /** Opens a file on which the shard has just granted an interest, or on which one is held. */
    public FileHandle open(long inode, boolean write, boolean lazy) {
        FileHandle handle = newHandle(inode, write, lazy);
        handle.file.keepOpen();
        return handle;
    }

    /** Opens a file that a create has just made or found, with the claim that came with it. */
    public FileHandle openCreated(MetadataReply created, boolean lazy) {
        FileHandle handle = newHandle(created.getAttributes().getInode(), true, lazy);
        OpenFile file = handle.file;
        file.held.learn(created);
        if (created.getClaim() == Claim.CLAIM_BUFFER) {
            file.writer.inherit(created);
        }
        file.keepOpen();
        return handle;
    }

    /** Opens a file that the shard has yet to hear of, with a content id that the session has reserved. */
    public FileHandle openUnborn(Session session, long content, Layout layout, Birth birth, boolean lazy) {
        FileHandle handle = newHandle(content, true, lazy);
        handle.file.writer.claim.conceive(session, birth, layout);
        return handle;
    }

    /** Opens a file for reading without the shard's knowledge. It sees at least what was written before. */
    public FileHandle openUnnoticed(MetadataReply opened, boolean lazy) {
        OpenFile file = new OpenFile(holder, opened.getAttributes().getInode(), Interest.INTEREST_NONE, dirtyBytes);
        file.held.learn(opened);
        return new FileHandle(file, false, lazy, readAheadBytes, () -> {});
    }

    public boolean isOpen(long inode) {
        return files.containsKey(inode);
    }

    public boolean isUnborn(long inode) {
        OpenFile file = files.get(inode);
        return file != null && file.writer.claim.birth() != null;
    }

    public CompletableFuture<Attributes> attributesOfOpen(long inode) {
        return Objects.requireNonNull(files.get(inode)).attributes();
    }

    /** What the shard said of a file, with what this client has written since. */
    public Attributes withOwnWrites(Attributes committed) {
        OpenFile file = files.get(committed.getInode());
        return file == null ? committed : file.withOwnWrites(committed);
    }

    /** Changes the attributes of a file that is not committed yet, if that needs no request. */
    public boolean changeUnborn(long inode, User user, SetAttributes change) {
        OpenFile file = files.get(inode);
        Birth birth = file == null ? null : file.writer.claim.birth();
        return file != null
                && birth != null
                && file.writer.isIdle()
                && birth.change(user, change, holder.backend().wallTime());
    }

    /** Makes sure that the shard knows the file. */
    public CompletableFuture<Void> born(long inode) {
        OpenFile file = files.get(inode);
        return file == null ? Futures.done() : file.born();
    }

    /** Commits what was written, so that no later commit overwrites the file's times. */
    public CompletableFuture<Void> commit(long inode) {
        OpenFile file = files.get(inode);
        return file == null ? Futures.done() : file.born().thenCompose(born -> file.writer.commit());
    }

    public CompletableFuture<Void> truncate(long inode, long size) {
        FileHandle handle = newHandle(inode, false, false);
        return handle.truncate(size).whenComplete((done, thrown) -> Futures.background(handle.close()));
    }

    /** Commits every file that has a name, and gives back the claims. Fails if an open file has lost writes. */
    public CompletableFuture<Void> settleAll() {
        return Futures.all(List.copyOf(files.values()).stream()
                .map(file -> file.writer.finish().thenCompose(finished -> file.tickets.check()))
                .toList());
    }

    @Override
    public boolean hasLocksAt(int shard) {
        return files.values().stream().anyMatch(file -> file.held.shard() == shard && file.locks.mayHoldAny());
    }

    @Override
    public boolean knowsOfClaim(long inode) {
        OpenFile file = files.get(inode);
        return file != null && !file.writer.isAtRest();
    }

    @Override
    public void recall(long inode, Claim keep) {
        OpenFile file = files.get(inode);
        if (file != null) {
            file.writer.recall(keep);
        }
    }

    @Override
    public void fenced(int shard) {
        boolean lostLocks = hasLocksAt(shard);
        for (OpenFile file : List.copyOf(files.values())) {
            if (file.held.shard() == shard) {
                file.fence();
            } else if (lostLocks) {
                file.tickets.fail(Ticket.fenced());
            }
        }
    }

    @Override
    public void tick() {
        for (OpenFile file : List.copyOf(files.values())) {
            file.tick();
            retireIfUnused(file);
        }
    }

    private FileHandle newHandle(long inode, boolean write, boolean lazy) {
        OpenFile file = files.computeIfAbsent(inode, number -> new OpenFile(holder, number, want(), dirtyBytes));
        return new FileHandle(file, write, lazy, readAheadBytes, () -> retireIfUnused(file));
    }

    private void retireIfUnused(OpenFile file) {
        if (!file.handles.isEmpty()) {
            return;
        }
        Futures.after(file.writer.idle(), () -> {
            if (file.handles.isEmpty() && file.writer.isAtRest() && files.remove(file.held.number, file)) {
                holder.unpin(file.held, caching == Caching.EVERYTHING);
            }
        });
    }
}
