package io.cairn.client.behind;

import io.cairn.client.capability.Claimant;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.Batch;
import io.cairn.protocol.wire.BatchStep;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.OwnDirectories;
import io.cairn.protocol.wire.OwnedDirectory;
import io.cairn.protocol.wire.Surrender;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Asks for directories, and gives each back when it is recalled or idle, once its changes are committed. */
final class Ownership implements Claimant {
    private static final long IDLE_NANOS = Duration.ofSeconds(2).toNanos();
    private static final long REFUSAL_NANOS = Duration.ofSeconds(1).toNanos();
    private static final int MAX_DIRECTORIES = 4096;
    private static final int MAX_NAMES = 1 << 18;

    /** A request for directories, with what must be done to those that it brings, since it was decided before. */
    private record Application(CompletableFuture<Void> answered, List<Consumer<Owned>> amendments) {}

    private final Holder holder;
    private final ChangeQueue queue;
    private final LongFunction<CompletableFuture<?>> emptyCachesAbove;
    private final boolean wanted;
    private final Map<Long, Owned> directories = new LinkedHashMap<>();
    private final Map<Long, Application> applications = new HashMap<>();
    private final Map<Long, Long> refusedAt = new HashMap<>();
    private final Map<Session, List<Owned>> surrendering = new LinkedHashMap<>();

    Ownership(Holder holder, ChangeQueue queue, LongFunction<CompletableFuture<?>> emptyCachesAbove, boolean wanted) {
        this.holder = holder;
        this.queue = queue;
        this.emptyCachesAbove = emptyCachesAbove;
        this.wanted = wanted;
        holder.enlist(this);
    }

    /** Also one that is being given back. */
    @Nullable
    Owned find(long directory) {
        return directories.isEmpty() ? null : directories.get(directory);
    }

    boolean hasRoom() {
        return wanted && directories.size() + refusedAt.size() < MAX_DIRECTORIES;
    }

    void made(Owned directory) {
        directories.put(directory.inode, directory);
    }

    /** Completes when the directory is owned, or cannot be for now. */
    CompletableFuture<Void> obtain(long directory, boolean below) {
        if (!hasRoom() || directories.containsKey(directory) || refusedAt.containsKey(directory)) {
            return Futures.done();
        }
        Application earlier = applications.get(directory);
        if (earlier != null) {
            return earlier.answered();
        }
        Application application = new Application(new CompletableFuture<>(), new ArrayList<>());
        applications.put(directory, application);
        OwnDirectories.Builder own =
                OwnDirectories.newBuilder().setDirectory(directory).setBelow(below);
        Futures.when(
                holder.change(MetadataRequest.newBuilder().setOwnDirectories(own)),
                reply -> {
                    granted(reply, application);
                    answered(directory, application, null);
                },
                failure -> answered(directory, application, failure));
        return application.answered();
    }

    /** Applies news to the directories that are owned, and to those whose grant is on its way. */
    void amendAll(Consumer<Owned> amendment) {
        directories.values().forEach(amendment);
        applications.values().forEach(pending -> pending.amendments().add(amendment));
    }

    void amend(long directory, Consumer<Owned> amendment) {
        Consumer<Owned> selective = owned -> {
            if (owned.inode == directory) {
                amendment.accept(owned);
            }
        };
        Owned owned = find(directory);
        if (owned != null) {
            amendment.accept(owned);
        }
        applications.values().forEach(pending -> pending.amendments().add(selective));
    }

    /** The claim ends with the directory, unless its removal is lost. */
    void removed(Owned directory) {
        directory.leaving = true;
        Futures.when(
                queue.committed(directory.lastChange),
                committed -> directories.remove(directory.inode, directory),
                lost -> surrenderSoon(directory));
    }

    /** After a loss, since what is known of them here, and above, rests on changes that were never made. */
    void giveBackAll() {
        for (Owned directory : List.copyOf(directories.values())) {
            directory.loseTrack();
            giveBack(directory);
        }
    }

    @Override
    public boolean holdsAnythingAt(int shard) {
        return directories.values().stream().anyMatch(owned -> owned.session.shard() == shard);
    }

    @Override
    public boolean knowsOfClaim(long inode) {
        return directories.containsKey(inode);
    }

    @Override
    public void recall(long inode, Claim keep) {
        Owned directory = find(inode);
        if (directory != null) {
            giveBack(directory);
            Futures.background(queue.flush(directory.lastChange));
        }
    }

    @Override
    public void fenced(int shard) {
        directories.values().removeIf(owned -> owned.session.shard() == shard);
        Futures.background(queue.flush(queue.last()));
    }

    @Override
    public void tick() {
        long now = holder.backend().nanoTime();
        refusedAt.values().removeIf(then -> now - then > REFUSAL_NANOS);
        boolean tooMany =
                directories.values().stream().mapToLong(Owned::namesKept).sum() > MAX_NAMES;
        for (Owned directory : List.copyOf(directories.values())) {
            if (now - directory.usedAt > IDLE_NANOS) {
                giveBack(directory);
            } else if (tooMany) {
                directory.forgetNames();
            }
        }
    }

    private void granted(MetadataReply reply, Application application) {
        Session session = holder.sessionOf(reply);
        if (session == null) {
            return;
        }
        for (OwnedDirectory grant : reply.getOwnedList()) {
            Owned directory = new Owned(session, grant, holder.backend().nanoTime());
            if (directories.put(directory.inode, directory) != null) {
                giveBack(directory); // It has crossed the surrender of an earlier claim.
            }
            application.amendments().forEach(amendment -> amendment.accept(directory));
        }
    }

    /** The change that asked is then made as on any mount, unless that would only wait as long again. */
    private void answered(long directory, Application application, @Nullable CairnException failure) {
        applications.remove(directory);
        if (!directories.containsKey(directory)) {
            refusedAt.put(directory, holder.backend().nanoTime());
        }
        if (failure != null && failure.code() == ErrorCode.UNAVAILABLE) {
            application.answered().completeExceptionally(failure);
        } else {
            application.answered().complete(null);
        }
    }

    private void giveBack(Owned directory) {
        if (!directory.leaving) {
            directory.leaving = true;
            Futures.after(
                    CompletableFuture.allOf(
                            queue.committed(directory.lastChange), emptyCachesAbove.apply(directory.inode)),
                    () -> surrenderSoon(directory));
        }
    }

    /** Recalls come in batches, and directories fall idle together. */
    private void surrenderSoon(Owned directory) {
        directory.loseTrack();
        if (surrendering.isEmpty()) {
            Futures.after(holder.backend().delay(Duration.ZERO), this::surrenderAll);
        }
        surrendering
                .computeIfAbsent(directory.session, session -> new ArrayList<>())
                .add(directory);
    }

    private void surrenderAll() {
        Map<Session, List<Owned>> due = new LinkedHashMap<>(surrendering);
        surrendering.clear();
        due.forEach((session, all) -> {
            for (int from = 0; from < all.size(); from += ChangeQueue.MAX_BATCH) {
                surrender(session, all.subList(from, Math.min(all.size(), from + ChangeQueue.MAX_BATCH)));
            }
        });
    }

    private void surrender(Session session, List<Owned> some) {
        Batch.Builder batch = Batch.newBuilder();
        some.forEach(directory -> batch.addSteps(
                BatchStep.newBuilder().setSurrender(Surrender.newBuilder().setInode(directory.inode))));
        Futures.when(
                holder.change(session, MetadataRequest.newBuilder().setBatch(batch)),
                reply -> {
                    some.subList(0, reply.getStepsCount()).forEach(this::surrendered);
                    some.subList(reply.getStepsCount(), some.size()).forEach(this::surrenderSoon);
                },
                failure -> some.forEach(failure.code() == ErrorCode.UNAVAILABLE ? this::surrenderSoon : this::forget));
    }

    /** A grant that is on its way may have been decided before this surrender. */
    private void surrendered(Owned directory) {
        forget(directory);
        amend(directory.inode, this::giveBack);
    }

    private void forget(Owned directory) {
        directories.remove(directory.inode, directory);
    }
}
