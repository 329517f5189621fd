package io.cairn.client.inode;

import com.google.protobuf.ByteString;
import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.Holder;
import io.cairn.client.file.OpenFiles;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.ListDirectory;
import io.cairn.protocol.wire.Location;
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
    private final boolean staleOk;

    Lookups(Holder holder, OpenFiles files, DirectoryClaims directories, boolean staleOk) {
        this.holder = holder;
        this.files = files;
        this.directories = directories;
        this.staleOk = staleOk;
    }

    static Location at(long inode) {
        return Location.newBuilder().setBase(inode).build();
    }

    /** A client that accepts stale answers caches nothing, since a lease needs a leader. */
    Interest want() {
        return staleOk ? Interest.INTEREST_NONE : Interest.INTEREST_CACHE;
    }

    CompletableFuture<Found> lookup(long directory, ByteString name) {
        Long unborn = directories.unborn(directory, name);
        if (unborn != null) {
            return holder.leased()
                    .thenCompose(leased -> unborn.equals(directories.unborn(directory, name))
                            ? attributes(unborn).thenApply(seen -> new Found(seen, false, 0))
                            : lookup(directory, name));
        }
        Found cached = cached(directory, name);
        if (cached != null) {
            return CompletableFuture.completedFuture(cached);
        }
        return ask(MetadataRequest.newBuilder()
                        .setLookup(Lookup.newBuilder().setDirectory(directory).setName(name)))
                .thenApply(reply -> found(directory, name, reply.hasAttributes() ? reply.getAttributes() : null));
    }

    @Nullable
    Found cached(long directory, ByteString name) {
        Long inode = holder.findName(directory, name);
        Attributes known = inode == null ? null : known(inode);
        return inode != null && (inode == 0 || known != null) ? found(directory, name, known) : null;
    }

    CompletableFuture<Seen> attributes(long inode) {
        if (files.isOpen(inode) && (!staleOk || files.isUnborn(inode))) {
            return files.attributesOfOpen(inode)
                    .thenApply(attributes -> new Seen(attributes, holder.lends(holder.find(inode)), holder.leaseEnd()));
        }
        Attributes known = known(inode);
        return known != null
                ? CompletableFuture.completedFuture(seen(known))
                : ask(MetadataRequest.newBuilder().setStat(Stat.newBuilder().setLocation(at(inode))))
                        .thenApply(reply -> seen(reply.getAttributes()));
    }

    CompletableFuture<Listed> list(long directory, ByteString after) {
        ListDirectory.Builder list =
                ListDirectory.newBuilder().setLocation(at(directory)).setAfter(after);
        return directories
                .commitIn(directory)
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
        return staleOk ? holder.backend().read(request) : holder.ask(request.setWant(want()));
    }

    /** The name may be cached above only if it is cached here, as the same inode. */
    Found found(long directory, ByteString name, @Nullable Attributes attributes) {
        Long cached = holder.findName(directory, name);
        boolean lent = cached != null
                && cached == (attributes == null ? 0 : attributes.getInode())
                && holder.lends(holder.find(directory));
        return new Found(attributes == null ? null : seen(attributes), lent, holder.leaseEnd());
    }

    Seen seen(Attributes reported) {
        HeldInode held = holder.find(reported.getInode());
        Attributes known = held == null ? null : held.attributes();
        Attributes newest = known != null && known.getVersion() > reported.getVersion() ? known : reported;
        return new Seen(files.withOwnWrites(newest), holder.lends(held), holder.leaseEnd());
    }

    private @Nullable Attributes known(long inode) {
        HeldInode held = holder.find(inode);
        return held != null && holder.trusts(held) ? held.attributes() : null;
    }
}
