package io.cairn.client.inode;

import com.google.protobuf.ByteString;
import io.cairn.client.capability.Claimant;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Session;
import io.cairn.client.file.Birth;
import io.cairn.client.file.OpenFiles;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Surrender;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The directories on which a client has BUFFER, and the files that it has created there without telling the shard. */
final class DirectoryClaims implements Claimant {
    private static final long IDLE_NANOS = Duration.ofSeconds(2).toNanos();
    private static final int MAX_DIRECTORIES = 1024;
    private static final int MAX_UNBORN = 512;

    /** A claim that new files may be created under. */
    static final class Claimed {
        final Session session;
        final Layout layout;
        private long usedAt;

        Claimed(Session session, Layout layout, long usedAt) {
            this.session = session;
            this.layout = layout;
            this.usedAt = usedAt;
        }
    }

    private record Name(long directory, ByteString name) {}

    /** A directory's uncommitted files: how many, when the last was made, and the committed mtime of that moment. */
    private record Additions(int count, long time, long mtimeBefore) {
        @Nullable
        Additions lessOne() {
            return count == 1 ? null : new Additions(count - 1, time, mtimeBefore);
        }
    }

    private final Holder holder;
    private final OpenFiles files;
    private final boolean wanted;
    private final Map<Long, Claimed> claims = new LinkedHashMap<>();
    /** A request that may change the claim is in flight. */
    private final Set<Long> changing = new HashSet<>();

    private final Map<Name, Long> unborn = new LinkedHashMap<>();
    private final Map<Long, Additions> additions = new HashMap<>();

    /** How many of this client's own requests may be adding each name. */
    private final Map<Name, Integer> beingAdded = new HashMap<>();

    /** @param wanted false for a client that writes behind, which takes stronger claims instead */
    DirectoryClaims(Holder holder, OpenFiles files, boolean wanted) {
        this.wanted = wanted;
        this.holder = holder;
        this.files = files;
        holder.enlist(this);
    }

    boolean hasRoom() {
        return wanted && claims.size() + changing.size() < MAX_DIRECTORIES;
    }

    /** The claim under which this name may be created now, if there is one. */
    @Nullable
    Claimed forCreating(long directory, ByteString name) {
        Claimed claimed = claims.get(directory);
        Long cached = holder.findName(directory, name);
        if (claimed == null
                || cached == null
                || cached != 0
                || unborn.size() >= MAX_UNBORN
                || beingAdded.containsKey(new Name(directory, name))
                || unborn(directory, name) != null) {
            return null;
        }
        claimed.usedAt = holder.backend().nanoTime();
        return claimed;
    }

    @Nullable
    Long unborn(long directory, ByteString name) {
        return unborn.isEmpty() ? null : unborn.get(new Name(directory, name));
    }

    void created(Attributes parent, ByteString name, Attributes file, Birth birth) {
        long directory = parent.getInode();
        unborn.put(new Name(directory, name), file.getInode());
        additions.compute(
                directory,
                (same, earlier) ->
                        new Additions(earlier == null ? 1 : earlier.count() + 1, file.getCtime(), parent.getMtime()));
        Futures.after(birth.over(), () -> {
            unborn.remove(new Name(directory, name));
            additions.computeIfPresent(directory, (same, left) -> left.lessOne());
        });
    }

    /** A directory with the times that its uncommitted files give it, or null if it has no such file. */
    @Nullable
    Attributes withUnborn(Attributes committed) {
        Additions added = additions.get(committed.getInode());
        if (added == null) {
            return null;
        }
        return committed.getMtime() != added.mtimeBefore()
                ? committed
                : committed.toBuilder()
                        .setMtime(added.time())
                        .setCtime(Math.max(added.time(), committed.getCtime()))
                        .build();
    }

    /** Makes a change that may add a name. Until its reply, the cache cannot tell that the name is free. */
    <T> CompletableFuture<T> adding(long directory, ByteString name, Supplier<CompletableFuture<T>> change) {
        Name key = new Name(directory, name);
        beingAdded.merge(key, 1, Integer::sum);
        return change.get()
                .whenComplete((reply, thrown) ->
                        beingAdded.computeIfPresent(key, (same, count) -> count > 1 ? count - 1 : null));
    }

    /** Sends a create that also asks for the directory, unless that is held or being asked for. */
    CompletableFuture<MetadataReply> createIn(
            long directory, Function<Boolean, CompletableFuture<MetadataReply>> create) {
        if (!hasRoom() || claims.containsKey(directory) || !changing.add(directory)) {
            return create.apply(false);
        }
        return create.apply(true).whenComplete((reply, thrown) -> {
            changing.remove(directory);
            if (thrown == null) {
                granted(directory, reply);
            }
        });
    }

    void granted(long directory, MetadataReply reply) {
        Session session = holder.sessionOf(reply);
        if (reply.hasDirectoryLayout() && session != null) {
            claims.put(
                    directory,
                    new Claimed(
                            session,
                            reply.getDirectoryLayout(),
                            holder.backend().nanoTime()));
        }
    }

    /** Commits the files of one directory. A failure is their writers' to report. */
    CompletableFuture<Void> commitIn(long directory) {
        return commitWhere(name -> name.directory() == directory);
    }

    CompletableFuture<Void> commitAll() {
        return commitWhere(name -> true);
    }

    @Override
    public boolean holdsAnythingAt(int shard) {
        return !changing.isEmpty() || claims.values().stream().anyMatch(claim -> claim.session.shard() == shard);
    }

    @Override
    public boolean knowsOfClaim(long directory) {
        return claims.containsKey(directory) || changing.contains(directory);
    }

    @Override
    public void recall(long directory, Claim keep) {
        Claimed claimed = claims.remove(directory);
        if (claimed != null) {
            changing.add(directory);
            Futures.after(
                    Futures.untilAnswered(() -> surrender(directory, claimed.session)),
                    () -> changing.remove(directory));
        }
    }

    @Override
    public void fenced(int shard) {
        claims.values().removeIf(claim -> claim.session.shard() == shard);
    }

    @Override
    public void tick() {
        long now = holder.backend().nanoTime();
        claims.entrySet().stream()
                .filter(claim -> now - claim.getValue().usedAt > IDLE_NANOS)
                .map(Map.Entry::getKey)
                .toList()
                .forEach(directory -> recall(directory, Claim.CLAIM_NONE));
    }

    private CompletableFuture<?> surrender(long directory, Session session) {
        MetadataRequest.Builder request =
                MetadataRequest.newBuilder().setSurrender(Surrender.newBuilder().setInode(directory));
        return commitIn(directory).thenCompose(committed -> holder.change(session, request));
    }

    private CompletableFuture<Void> commitWhere(Predicate<Name> chosen) {
        if (unborn.isEmpty()) {
            return Futures.done();
        }
        List<Long> inodes = unborn.entrySet().stream()
                .filter(entry -> chosen.test(entry.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        return Futures.all(
                inodes.stream().map(inode -> Futures.ended(files.born(inode))).toList());
    }
}
