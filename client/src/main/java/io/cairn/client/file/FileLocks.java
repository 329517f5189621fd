package io.cairn.client.file;

import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Lock;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.SetLock;
import io.cairn.protocol.wire.TestLock;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** A client's advisory locks on one file. The shard keeps them; this only knows who may have any. */
final class FileLocks {
    private record Owner(long id, boolean flock) {}

    private final Holder holder;
    private final long inode;
    private final Set<Owner> owners = new HashSet<>();

    FileLocks(Holder holder, long inode) {
        this.holder = holder;
        this.inode = inode;
    }

    /** Whether there were any. */
    boolean forget() {
        boolean any = !owners.isEmpty();
        owners.clear();
        return any;
    }

    boolean mayHoldAny() {
        return !owners.isEmpty();
    }

    boolean mayHold(Lock lock) {
        return owners.contains(new Owner(lock.getOwner(), lock.getFlock()));
    }

    CompletableFuture<Lock> test(Lock lock) {
        return holder.ask(MetadataRequest.newBuilder()
                        .setTestLock(TestLock.newBuilder().setInode(inode).setLock(lock)))
                .thenApply(MetadataReply::getLock);
    }

    CompletableFuture<Void> set(Lock lock, BooleanSupplier keepWaiting) {
        CompletableFuture<Void> result = new CompletableFuture<>();
        attempt(lock, keepWaiting, result);
        return result;
    }

    private void attempt(Lock lock, BooleanSupplier keepWaiting, CompletableFuture<Void> result) {
        Owner owner = new Owner(lock.getOwner(), lock.getFlock());
        boolean unlocks = lock.getMode() == Lock.Mode.UNLOCKED;
        boolean waits = !unlocks && keepWaiting.getAsBoolean();
        if (!unlocks) {
            owners.add(owner);
        } else if (lock.getStart() == 0 && lock.getLast() == Long.MAX_VALUE) {
            owners.remove(owner);
        }
        SetLock.Builder set = SetLock.newBuilder().setInode(inode).setLock(lock).setWait(waits);
        Futures.when(
                holder.change(MetadataRequest.newBuilder().setSetLock(set)),
                reply -> {
                    if (!unlocks) {
                        owners.add(owner);
                    }
                    result.complete(null);
                },
                failure -> {
                    if (waits && failure.code() == ErrorCode.EAGAIN && keepWaiting.getAsBoolean()) {
                        attempt(lock, keepWaiting, result);
                    } else {
                        if (unlocks) {
                            // It may still hold the lock.
                            owners.add(owner);
                        }
                        result.completeExceptionally(failure);
                    }
                });
    }
}
