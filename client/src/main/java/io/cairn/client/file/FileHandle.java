package io.cairn.client.file;

import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Limits;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.Lock;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One opening of a file. Any thread may call it, and no call blocks. Futures complete on the client's thread. Calls that
 * are given a buffer take it over, and whoever is given one releases it.
 */
public final class FileHandle {
    /** Bytes for a stream. It may use them later for as long as {@link #isCurrent} accepts their stamp. */
    public record Chunk(ByteBuf data, long stamp, long fileSize) {}

    final OpenFile file;
    private final Backend backend;
    private final boolean writable;
    private final Ticket ticket;
    private final ReadAhead ahead;
    private final Runnable onClose;
    private @Nullable StreamLock stream;
    private boolean hasRead;
    private boolean lostLocks;
    private boolean open = true;

    FileHandle(OpenFile file, boolean writable, boolean lazy, Budget readAheadBytes, Runnable onClose) {
        this.file = file;
        this.backend = file.holder.backend();
        this.writable = writable;
        this.ticket = new Ticket(lazy);
        this.ahead = new ReadAhead(file.reader.pieces, readAheadBytes);
        this.onClose = onClose;
        hasRead = !writable;
        file.handles.add(this);
        if (writable) {
            file.tickets.admit(ticket);
        }
    }

    static CairnException tooLarge() {
        return new CairnException(ErrorCode.EFBIG, "a file can have at most 1 PiB");
    }

    public long inode() {
        return file.held.number;
    }

    /** A lazy handle buffers and caches even when the file is shared. */
    public void setLazy(boolean lazy) {
        ticket.lazy = lazy;
    }

    /** For the client's thread: makes this the output stream of a new file, whose create takes the lock. */
    public FileHandle asStream(StreamLock lock) {
        stream = lock;
        file.writer.claim.carry(lock);
        return this;
    }

    /** Makes this the output stream of a file that exists, and gives its size. {@code EBUSY} if it has one. */
    public CompletableFuture<Long> becomeStream() {
        return call(() -> {
            StreamLock lock = new StreamLock();
            stream = lock;
            return lock.take(file.holder, inode())
                    .thenCompose(taken -> asStream(lock).attributes())
                    .thenApply(Attributes::getSize);
        });
    }

    public CompletableFuture<Layout> layout() {
        return call(() -> file.reader.currentView().thenApply(View::layout));
    }

    public CompletableFuture<Attributes> attributes() {
        return call(file::attributes);
    }

    /** The result is short only at the end of the file. */
    public CompletableFuture<ByteBuf> read(long position, int length) {
        return call(() -> readNow(position, length));
    }

    /** Reads what is wanted, or less, or more where that may be kept. It is empty only at the end of the file. */
    public CompletableFuture<Chunk> readChunk(long position, int wanted) {
        return call(() -> {
            boolean mayKeep = ticket.lazy || file.reader.isTrusted();
            long stamp = mayKeep ? file.held.stamp() : -1;
            int length = mayKeep ? ahead.nextLength(position, wanted) : file.reader.oneRequestAt(position, wanted);
            return readNow(position, length).thenApply(data -> new Chunk(data, stamp, file.reader.lastKnownSize()));
        });
    }

    public boolean isCurrent(long stamp) {
        return stamp == file.held.stamp() && (ticket.lazy || file.held.isLeased());
    }

    /** Completes once the write may return, which is late when much is buffered. */
    public CompletableFuture<Void> write(long position, ByteBuf data) {
        return call(
                data,
                () -> !data.isReadable()
                        ? Futures.done()
                        : position > Limits.FILE_BYTES - data.readableBytes()
                                ? CompletableFuture.failedFuture(tooLarge())
                                : file.writer.write(ticket, position, data));
    }

    /** Adds bytes to the end in one step, as {@code O_APPEND} does, and gives their offset. */
    public CompletableFuture<Long> append(ByteBuf data) {
        return call(data, () -> file.appender.append(ticket, data, false));
    }

    /** As {@link #append}, and the record is durable. */
    public CompletableFuture<Long> appendRecord(ByteBuf record) {
        return call(record, () -> file.appender.append(ticket, record, true));
    }

    /** Makes a range within the file's size read as zeros. */
    public CompletableFuture<Void> zero(long position, long length) {
        return call(() -> file.writer
                .drain()
                .thenCompose(drained -> file.reader.currentView())
                .thenCompose(view -> {
                    long end = Math.min(view.size(), position + Math.min(length, Limits.FILE_BYTES));
                    return zeroStored(view, position, end);
                }));
    }

    public CompletableFuture<Void> truncate(long size) {
        return call(() -> ticket.check().thenCompose(usable -> file.resizer.truncate(ticket, size)));
    }

    /** Gives the size once it is another than this, or has stayed for about half a second. */
    public CompletableFuture<Long> awaitOtherSize(long size) {
        return backend.submit(() -> file.reader.awaitOtherSize(size));
    }

    /** Makes the file at least this long. */
    public CompletableFuture<Void> extend(long size) {
        return call(() -> file.resizer.extend(ticket, size));
    }

    /** Makes the file's writes durable, and visible to everybody. */
    public CompletableFuture<Void> sync() {
        return call(() -> afterBirth(() -> file.writer.sync(ticket)));
    }

    /**
     * Syncs, and lets other clients have the file. With nothing to commit it keeps the claim, since a shell closes one
     * descriptor of a file before it writes through another.
     */
    public CompletableFuture<Void> flush() {
        return call(() -> {
            if (!writable) {
                return Futures.done();
            }
            return file.writer.isClean() ? ticket.check() : afterBirth(() -> file.writer.flush(ticket));
        });
    }

    /** Syncs, and drops what is cached, so that a lazy handle sees what others have synced. */
    public CompletableFuture<Void> synchronize() {
        return call(() -> sync().thenCompose(synced -> file.reader.ask(false)).thenRun(file.held::dropData));
    }

    /** A lock that is in this one's way, or one of mode {@code UNLOCKED}. */
    public CompletableFuture<Lock> testLock(Lock lock) {
        return call(() -> file.born().thenCompose(born -> file.locks.test(lock)));
    }

    /** Fails with {@code EAGAIN} once {@code keepWaiting}, which is asked twice a second, is false. */
    public CompletableFuture<Void> setLock(Lock lock, BooleanSupplier keepWaiting) {
        return call(() -> {
            if (lock.getMode() == Lock.Mode.UNLOCKED) {
                return file.locks.mayHold(lock) ? file.locks.set(lock, keepWaiting) : Futures.done();
            }
            return file.born().thenCompose(born -> file.locks.set(lock, keepWaiting));
        });
    }

    /** Flushes, and ends the handle whether that succeeds or not. */
    public CompletableFuture<Void> close() {
        return end(() -> writable ? file.writer.flush(ticket) : Futures.done());
    }

    /** Ends the handle. A file that nobody has seen never appears. */
    public CompletableFuture<Void> abort() {
        return end(file.writer::finish);
    }

    Attributes lastKnownAttributes() {
        return Objects.requireNonNullElse(file.held.attributes(), Attributes.getDefaultInstance());
    }

    boolean hasRead() {
        return hasRead;
    }

    void lostLocks() {
        lostLocks = true;
    }

    private CompletableFuture<ByteBuf> readNow(long position, int length) {
        hasRead = true;
        return position >= Limits.FILE_BYTES
                ? CompletableFuture.completedFuture(Unpooled.EMPTY_BUFFER)
                : file.reader
                        .read(position, length, ticket.lazy, ahead)
                        .whenComplete((data, thrown) -> {
                            if (!open) {
                                ahead.drop();
                            }
                        })
                        .thenCompose(this::unlessLocksLost);
    }

    /** A client may learn that it was fenced only in the course of the read. */
    private CompletableFuture<ByteBuf> unlessLocksLost(ByteBuf data) {
        if (lostLocks) {
            data.release();
            return CompletableFuture.failedFuture(Ticket.fenced());
        }
        return CompletableFuture.completedFuture(data);
    }

    private CompletableFuture<Void> zeroStored(View view, long from, long end) {
        for (long position = from; position < end; ) {
            Extent extent = Extent.at(view.layout(), position, end - position);
            if (Ranges.contains(view.content().getWrittenList(), extent.index())) {
                int length = (int) (Math.min(end, Pieces.endOf(view.layout(), position)) - position);
                long next = position + length;
                return write(position, EventLoops.BUFFERS.directBuffer(length).writeZero(length))
                        .thenCompose(written -> zeroStored(view, next, end));
            }
            position += extent.length();
        }
        return Futures.done();
    }

    private CompletableFuture<Void> afterBirth(Supplier<CompletableFuture<Void>> work) {
        return file.writer.claim.birth() == null ? work.get() : work.get().thenRun(file::keepOpen);
    }

    private CompletableFuture<Void> end(Supplier<CompletableFuture<Void>> lastWork) {
        return backend.submit(() -> {
            if (!open) {
                return Futures.done();
            }
            open = false;
            ahead.drop();
            return (stream == null ? lastWork.get() : endStream(stream, lastWork)).whenComplete((done, thrown) -> {
                file.tickets.dismiss(ticket);
                file.handles.remove(this);
                onClose.run();
            });
        });
    }

    private CompletableFuture<Void> endStream(StreamLock lock, Supplier<CompletableFuture<Void>> lastWork) {
        lock.close();
        // A cluster that did not answer the commit would make the caller wait as long again.
        return lastWork.get()
                .whenComplete((done, thrown) -> {
                    if (thrown != null) {
                        Futures.background(lock.release(file.holder, inode()));
                    }
                })
                .thenCompose(done -> Futures.ended(lock.release(file.holder, inode())));
    }

    private <T extends @Nullable Object> CompletableFuture<T> call(ByteBuf data, Supplier<CompletableFuture<T>> work) {
        return call(work).whenComplete((result, thrown) -> data.release());
    }

    private <T extends @Nullable Object> CompletableFuture<T> call(Supplier<CompletableFuture<T>> work) {
        return backend.submit(() -> open ? work.get() : Futures.failed(ErrorCode.EBADF, "it is closed"));
    }
}
