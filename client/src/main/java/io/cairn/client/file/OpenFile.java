package io.cairn.client.file;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Stat;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What all of a client's handles on one file share. */
final class OpenFile implements HeldInode.Pin {
    /** A reader that has paused for this long no longer keeps a writer from buffering. */
    private static final long READING_NANOS = Duration.ofSeconds(1).toNanos();

    private static final Duration REOPENING_PAUSE = Duration.ofMillis(200);

    final Holder holder;
    final HeldInode held;
    final Tickets tickets = new Tickets();
    final FileWriter writer;
    final Resizer resizer;
    final FileReader reader;
    final Appender appender;
    final FileLocks locks;
    final Set<FileHandle> handles = new HashSet<>();
    private final ReadGate gate = new ReadGate();

    /** @param want {@code INTEREST_NONE} for a file that is read without the shard's knowledge */
    OpenFile(Holder holder, long inode, Interest want, Budget dirtyBytes) {
        this.holder = holder;
        held = want == Interest.INTEREST_NONE ? new HeldInode(inode) : holder.pin(inode, this);
        writer = new FileWriter(holder, held, gate, tickets, dirtyBytes);
        resizer = new Resizer(holder, held, writer);
        reader = new FileReader(holder, held, writer, gate, want);
        appender = new Appender(holder, held, writer);
        locks = new FileLocks(holder, inode);
    }

    @Override
    public boolean isReading() {
        return holder.backend().nanoTime() - reader.readAt() < READING_NANOS
                && handles.stream().anyMatch(FileHandle::hasRead);
    }

    @Override
    public CompletableFuture<Void> readsEnded() {
        return gate.readsEnded();
    }

    /** The attributes, if they can be had without asking. */
    @Nullable
    Attributes knownAttributes() {
        Birth birth = writer.claim.birth();
        if (birth != null) {
            return writer.claim.isTainted() ? null : birth.attributes();
        }
        Attributes committed = held.attributes();
        return committed != null && reader.isTrusted() ? withOwnWrites(committed) : null;
    }

    CompletableFuture<Attributes> attributes() {
        if (!writer.yielded().isDone()) {
            return writer.yielded().thenCompose(ended -> attributes());
        }
        Attributes known = knownAttributes();
        if (known != null) {
            return CompletableFuture.completedFuture(known);
        }
        Stat.Builder stat = Stat.newBuilder().setLocation(Locations.of(held.number));
        return reader.ask(MetadataRequest.newBuilder().setStat(stat), false)
                .thenApply(
                        reply -> withOwnWrites(Objects.requireNonNullElse(held.attributes(), reply.getAttributes())));
    }

    Attributes withOwnWrites(Attributes committed) {
        return writer.isAhead() ? writer.claim.overlay(committed) : committed;
    }

    /** Makes sure that the shard knows the file, and keeps it while it is open. */
    CompletableFuture<Void> born() {
        return writer.claim.birth() == null ? Futures.done() : writer.commit().thenRun(this::keepOpen);
    }

    /** A file has no interest yet if its first commit brought none, or its opening crossed a release. */
    void keepOpen() {
        if (lacksInterest()) {
            Futures.background(reader.ask(false));
        }
    }

    /** A shard grants nothing between two leases, so it is asked until it does, or refuses. */
    @Override
    public void reopen() {
        if (lacksInterest()) {
            Runnable again = () -> Futures.after(holder.backend().delay(REOPENING_PAUSE), this::reopen);
            Futures.when(reader.ask(false), reply -> again.run(), failure -> {
                if (failure.code() == ErrorCode.UNAVAILABLE) {
                    again.run();
                }
            });
        }
    }

    private boolean lacksInterest() {
        return !held.has(Interest.INTEREST_OPEN) && writer.claim.birth() == null && !handles.isEmpty();
    }

    void fence() {
        if (locks.forget()) {
            handles.forEach(FileHandle::lostLocks);
        }
        writer.fence();
    }

    void tick() {
        writer.tick();
        if (held.has(Interest.INTEREST_READ) && !held.has(Interest.INTEREST_CACHE) && !isReading()) {
            holder.lower(held, Interest.INTEREST_OPEN);
        }
    }
}
