package io.cairn.client.inode;

import com.google.protobuf.ByteString;
import io.cairn.client.behind.Knowledge;
import io.cairn.client.behind.WriteBehind;
import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.Holder;
import io.cairn.client.file.OpenFiles;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.ListDirectory;
import io.cairn.protocol.wire.Lookup;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Stat;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Answers questions about names and attributes from the cache where capabilities allow, and else asks the shard. */
final class Lookups {
    private final Holder holder;
    private final OpenFiles files;
    private final DirectoryClaims directories;
    private final WriteBehind behind;
    private final Knowledge knowledge;
    private final boolean staleOk;

    Lookups(Holder holder, OpenFiles files, DirectoryClaims directories, WriteBehind behind, boolean staleOk) {
        this.holder = holder;
        this.files = files;
        this.directories = directories;
        this.behind = behind;
        this.knowledge = behind.knowledge;
        this.staleOk = staleOk;
    }

    /** A client that accepts stale answers caches nothing, since a lease needs a leader. */
    Interest want() {
        return staleOk ? Interest.INTEREST_NONE : Interest.INTEREST_CACHE;
    }

    CompletableFuture<Found> lookup(long directory, ByteString name) {
        Long unborn = directories.unborn(directory, name);
        if (unborn != null) {
            return holder.leased(unborn)
                    .thenCompose(leased -> unborn.equals(directories.unborn(directory, name))
                            ? attributes(unborn).thenApply(seen -> new Found(seen, false, 0))
                            : lookup(directory, name));
        }
        Found cached = cached(directory, name);
        if (cached != null) {
            return CompletableFuture.completedFuture(cached);
        }
        if (knowledge.isAhead(directory, name)) {
            return behind.settle(directory).thenCompose(settled -> lookup(directory, name));
        }
        return ask(MetadataRequest.newBuilder()
                        .setLookup(Lookup.newBuilder().setDirectory(directory).setName(name)))
                .thenApply(reply -> found(directory, name, reply.hasAttributes() ? reply.getAttributes() : null));
    }

    @Nullable
    Found cached(long directory, ByteString name) {
        Long inode = knowledge.name(directory, name);
        Attributes known = inode == null ? null : knowledge.attributes(inode);
        return inode != null && (inode == 0 || known != null) ? found(directory, name, known) : null;
    }

    CompletableFuture<Seen> attributes(long inode) {
        boolean ahead = knowledge.isAhead(inode);
        if (!ahead && files.isOpen(inode) && (!staleOk || files.isUnborn(inode))) {
            return files.attributesOfOpen(inode).thenApply(this::lent);
        }
        Attributes known = knowledge.attributes(inode);
        if (ahead && known == null) {
            return behind.settle(inode).thenCompose(settled -> attributes(inode));
        }
        return known != null
                ? CompletableFuture.completedFuture(seen(known))
                : ask(MetadataRequest.newBuilder().setStat(Stat.newBuilder().setLocation(Locations.of(inode))))
                        .thenApply(reply -> seen(reply.getAttributes()));
    }

    CompletableFuture<Listed> list(long directory, ByteString after) {
        ListDirectory.Builder list =
                ListDirectory.newBuilder().setLocation(Locations.of(directory)).setAfter(after);
        return directories
                .commitIn(directory)
                .thenCompose(committed -> behind.settle(directory))
                .thenCompose(committed -> ask(MetadataRequest.newBuilder().setList(list)))
                .thenApply(reply -> new Listed(
                        reply.getPage().getEntriesList().stream()
                                .map(entry -> new Listed.Child(
                                        entry.getName(), found(directory, entry.getName(), entry.getAttributes())))
                                .toList(),
                        reply.getPage().getMore()));
    }

    /** Whether the inode is known to have no extended attributes. */
    CompletableFuture<Boolean> hasNoXattrs(long inode) {
        return attributes(inode).thenApply(seen -> !seen.attributes().getHasXattrs());
    }

    CompletableFuture<MetadataReply> ask(MetadataRequest.Builder request) {
        return staleOk ? holder.backend().router().read(request) : holder.ask(request.setWant(want()));
    }

    /** The name may be cached above only if it is cached here, as the same inode. */
    Found found(long directory, ByteString name, @Nullable Attributes attributes) {
        Long cached = knowledge.name(directory, name);
        boolean lent = cached != null
                && cached == (attributes == null ? 0 : attributes.getInode())
                && knowledge.lends(directory);
        return new Found(attributes == null ? null : seen(attributes), lent, knowledge.lentUntil(directory));
    }

    Seen seen(Attributes reported) {
        Attributes queued = knowledge.queued(reported.getInode());
        if (queued != null) {
            return lent(queued);
        }
        HeldInode held = holder.find(reported.getInode());
        Attributes known = held == null ? null : held.attributes();
        Attributes newest = known != null && known.getVersion() > reported.getVersion() ? known : reported;
        Attributes ahead = directories.withUnborn(newest);
        // The commit of a new file changes its directory's times, and no recall tells a cache above of that.
        return ahead != null ? new Seen(ahead, false, 0) : lent(files.withOwnWrites(newest));
    }

    private Seen lent(Attributes attributes) {
        return new Seen(attributes, knowledge.lends(attributes.getInode()), knowledge.lentUntil(attributes.getInode()));
    }
}
