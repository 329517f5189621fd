package io.cairn.mount.bridge;

import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.mount.fuse.Call;
import io.cairn.mount.fuse.Errno;
import io.cairn.mount.fuse.FileLock;
import io.cairn.mount.fuse.Operation;
import io.cairn.mount.fuse.Reply;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Lock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** The locks that are taken through one open file. The kernel leaves their release at a close to the file system. */
final class FileLocks {
    private record Owner(long id, boolean flock) {}

    private record Request(Owner owner, CompletableFuture<?> result) {}

    private final FileHandle file;
    private final Closings closings;
    /** All that have asked for a lock, with the mode that each set last. */
    private final Map<Owner, Lock.Mode> owners = new HashMap<>();
    /** One whose caller was killed goes on after the close, and may yet be granted. */
    private final Map<Call, Request> underWay = new HashMap<>();

    FileLocks(FileHandle file, Closings closings) {
        this.file = file;
        this.closings = closings;
    }

    CompletableFuture<Reply> test(Operation.TestLock test) {
        return file.testLock(toWire(new Owner(test.owner(), false), test.lock()))
                .thenApply(found -> new Reply.Conflict(toKernel(found)));
    }

    CompletableFuture<Reply> set(Call call, Operation.SetLock set) {
        // The kernel's name for an open file can be in use again before its release has even been sent.
        Owner owner = new Owner(set.flock() ? set.handle() : set.owner(), set.flock());
        Lock lock = toWire(owner, set.lock());
        // flock(2) drops a shared lock before it waits for an exclusive one, so two that upgrade do not deadlock.
        boolean upgrades =
                set.flock() && owners.get(owner) == Lock.Mode.SHARED && lock.getMode() == Lock.Mode.EXCLUSIVE;
        owners.putIfAbsent(owner, Lock.Mode.UNLOCKED);
        CompletableFuture<?> ready = upgrades ? unlock(lock) : closings.over(file.inode());
        CompletableFuture<Reply> taken = ready.thenCompose(
                        _ -> file.setLock(lock, () -> set.waits() && !call.isInterrupted()))
                .thenApply(_ -> {
                    owners.put(owner, lock.getMode());
                    call.ifUnheard(() -> Futures.background(unlock(lock)));
                    return Reply.DONE;
                });
        underWay.put(call, new Request(owner, taken));
        Futures.after(taken, () -> underWay.remove(call));
        return Futures.recover(
                Futures.recover(taken, ErrorCode.EBUSY, () -> Replies.refuse(Errno.ENOLCK)),
                ErrorCode.EAGAIN,
                () -> Replies.refuse(set.waits() ? Errno.EINTR : Errno.EAGAIN));
    }

    /** Any close of a file ends the fcntl(2) locks of that process, whichever descriptor took them. */
    CompletableFuture<?> closedBy(long process, CompletableFuture<?> committed) {
        Owner owner = new Owner(process, false);
        return closings.unlockAfter(file.inode(), afterInterrupted(owner::equals, committed), () -> {
            owners.remove(owner);
            return unlockAll(owner);
        });
    }

    /** What is left belongs to the open file itself: locks of flock(2), and those of an open file description. */
    CompletableFuture<?> release(CompletableFuture<?> committed) {
        return closings.unlockAfter(
                file.inode(),
                afterInterrupted(_ -> true, committed),
                () -> Futures.all(owners.keySet().stream().map(this::unlockAll).toList()));
    }

    /** An interrupted request ends within a second, where another may wait for ever. */
    private CompletableFuture<?> afterInterrupted(Predicate<Owner> closing, CompletableFuture<?> committed) {
        List<CompletableFuture<?>> earlier = new ArrayList<>(List.of(committed));
        underWay.forEach((call, request) -> {
            if (call.isInterrupted() && closing.test(request.owner())) {
                earlier.add(request.result());
            }
        });
        return Futures.all(earlier);
    }

    private CompletableFuture<?> unlockAll(Owner owner) {
        return unlock(toWire(owner, new FileLock(FileLock.Type.UNLOCK, 0, Long.MAX_VALUE, 0)));
    }

    private CompletableFuture<?> unlock(Lock lock) {
        return file.setLock(lock.toBuilder().setMode(Lock.Mode.UNLOCKED).build(), () -> false);
    }

    private static Lock toWire(Owner owner, FileLock lock) {
        Lock.Mode mode = switch (lock.type()) {
            case READ -> Lock.Mode.SHARED;
            case WRITE -> Lock.Mode.EXCLUSIVE;
            case UNLOCK -> Lock.Mode.UNLOCKED;
        };
        return Lock.newBuilder()
                .setOwner(owner.id())
                .setFlock(owner.flock())
                .setMode(mode)
                .setStart(lock.start())
                .setLast(lock.last())
                .setPid(lock.pid())
                .build();
    }

    private static FileLock toKernel(Lock lock) {
        FileLock.Type type = switch (lock.getMode()) {
            case SHARED -> FileLock.Type.READ;
            case EXCLUSIVE, UNRECOGNIZED -> FileLock.Type.WRITE;
            case UNLOCKED -> FileLock.Type.UNLOCK;
        };
        return new FileLock(type, lock.getStart(), lock.getLast(), lock.getPid());
    }
}
