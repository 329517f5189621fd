package io.cairn.client.file;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Open;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Decides what a read may rely on, and asks the shard for what is missing. */
final class FileReader {
    /** How often a reader of a shared file asks whether it may cache again. */
    private static final long ASKING_NANOS = Duration.ofMillis(250).toNanos();

    private static final Duration INSISTING_PAUSE = Duration.ofMillis(5);

    private record Read(long position, int length, boolean lazy, ReadAhead ahead, long deadline) {}

    final PieceReader pieces;
    private final Holder holder;
    private final HeldInode held;
    private final FileWriter writer;
    private final ReadGate gate;
    private final Interest want;
    private long askedAt;
    private long readAt;

    /** @param want {@code INTEREST_NONE} for a file that is read without the shard's knowledge */
    FileReader(Holder holder, HeldInode held, FileWriter writer, ReadGate gate, Interest want) {
        this.holder = holder;
        this.held = held;
        this.writer = writer;
        this.gate = gate;
        this.want = want;
        pieces = new PieceReader(
                holder.backend(),
                want == Interest.INTEREST_NONE ? FilePass.unnoticed(holder.backend(), held) : writer.claim.pass,
                this::currentView);
        askedAt = holder.backend().nanoTime();
        readAt = askedAt;
    }

    long readAt() {
        return readAt;
    }

    /** Whether nobody else can have changed the file. */
    boolean isTrusted() {
        if (writer.claim.claim() == Claim.CLAIM_BUFFER) {
            return writer.yielded().isDone() && (held.isLeased() || writer.claim.isHidden());
        }
        return holder.trusts(held) && held.content() != null && !writer.claim.isTainted();
    }

    /** The result is short only at the end of the file. */
    CompletableFuture<ByteBuf> read(long position, int length, boolean lazy, ReadAhead ahead) {
        if (length == 0) {
            return CompletableFuture.completedFuture(Unpooled.EMPTY_BUFFER);
        }
        readAt = holder.backend().nanoTime();
        return start(new Read(
                position,
                length,
                lazy,
                ahead,
                readAt + holder.backend().timeout().toNanos()));
    }

    /** 0 if nothing is known. */
    long lastKnownSize() {
        View view = view();
        return view == null ? 0 : view.size();
    }

    /** It asks as a stranger would, so that it also learns of what this client's own writers buffer. */
    CompletableFuture<Long> awaitOtherSize(long size) {
        Open.Builder open = Open.newBuilder().setLocation(Locations.of(held.number));
        Attributes known = held.attributes();
        if (known != null && known.getSize() <= size) {
            open.setAfterVersion(known.getVersion());
        }
        return holder.backend()
                .router()
                .ask(held.asOpened(MetadataRequest.newBuilder().setOpen(open)))
                .thenApply(reply -> {
                    held.learn(reply);
                    return reply.getAttributes().getSize();
                });
    }

    /** As much of a range as one request reads, if the layout is known. */
    int oneRequestAt(long position, int length) {
        View view = view();
        return view == null ? 1 : (int) Math.min(length, Pieces.endOf(view.layout(), position) - position);
    }

    /** A view that is at least as new as this call. */
    CompletableFuture<View> currentView() {
        if (isInDoubt()) {
            return doubtEnded().thenCompose(ended -> currentView());
        }
        // It takes no turn, since the job in turn may be waiting for the very read that calls this.
        View view = view();
        return view != null && isTrusted()
                ? CompletableFuture.completedFuture(view)
                : send(opening(false), false).thenApply(this::viewOf);
    }

    /** Asks the shard, which recalls what others have buffered. No access is asked for: the open checked that. */
    CompletableFuture<MetadataReply> ask(boolean insist) {
        askedAt = holder.backend().nanoTime();
        return ask(opening(insist), insist);
    }

    CompletableFuture<MetadataReply> ask(MetadataRequest.Builder request, boolean insist) {
        return writer.confess().thenCompose(told -> send(request, insist));
    }

    private MetadataRequest.Builder opening(boolean insist) {
        Open.Builder open = Open.newBuilder().setLocation(Locations.of(held.number));
        return MetadataRequest.newBuilder().setOpen(open.setInsist(insist));
    }

    private CompletableFuture<MetadataReply> send(MetadataRequest.Builder request, boolean insist) {
        return want == Interest.INTEREST_NONE
                ? held.askUnnoticed(holder.backend(), request)
                : holder.ask(request.setWant(insist ? Interest.INTEREST_CACHE : want));
    }

    /** Whether BUFFER may have gone. Asking about the file would not tell, and the shard may not even know it yet. */
    private boolean isInDoubt() {
        return writer.claim.claim() == Claim.CLAIM_BUFFER && !isTrusted();
    }

    private CompletableFuture<Void> doubtEnded() {
        return writer.yielded().isDone() ? holder.leased(held.number) : writer.yielded();
    }

    private CompletableFuture<ByteBuf> start(Read read) {
        return Futures.recover(attempt(read, null), ErrorCode.STALE_ERA, () -> start(read));
    }

    /** @param fresh an answer of the shard's that is newer than the read */
    private CompletableFuture<ByteBuf> attempt(Read read, @Nullable MetadataReply fresh) {
        if (writer.unsynced.isBuffering(read.position(), read.position() + read.length())) {
            return writer.drain().thenCompose(drained -> attempt(read, fresh));
        }
        if (isInDoubt()) {
            return doubtEnded().thenCompose(ended -> attempt(read, null));
        }
        boolean trusted = isTrusted();
        View view = fresh == null ? view() : viewOf(fresh);
        if (view == null || (!trusted && fresh == null && mustAsk(read, view))) {
            return ask(false).thenCompose(reply -> attempt(read, reply));
        }
        int length = view.lengthWithin(read.position(), read.length());
        if (length == 0) {
            return CompletableFuture.completedFuture(Unpooled.EMPTY_BUFFER);
        }
        boolean mayMix = read.lazy() || want == Interest.INTEREST_NONE;
        if (mayMix || PieceReader.isOneRequest(view.layout(), read.position(), length)) {
            return fetch(read, view, length, trusted || read.lazy());
        }
        if (!trusted) {
            return insist(read);
        }
        if (!gate.opened().isDone()) {
            return gate.opened().thenCompose(opened -> attempt(read, null));
        }
        long lease = held.lease();
        return gate.pass(fetch(read, view, length, true)).thenCompose(data -> {
            if (held.lease() == lease && (held.isLeased() || isTrusted())) {
                return CompletableFuture.completedFuture(data);
            }
            data.release();
            return attempt(read, null);
        });
    }

    /** Without CACHE, only what the objects have is believed: a hole or the end may have been written since. */
    private boolean mustAsk(Read read, View view) {
        long end = read.position() + read.length();
        boolean stored = !view.content().hasCutAt()
                && (end <= view.size() || (read.lazy() && read.position() < view.size()))
                && Extent.objectsOf(view.layout(), read.position(), Math.min(end, view.size())).stream()
                        .allMatch(range ->
                                Ranges.covers(view.content().getWrittenList(), range.getStart(), range.getEnd()));
        if (!stored || want == Interest.INTEREST_NONE) {
            return !stored;
        }
        return !held.has(Interest.INTEREST_READ)
                || !held.isLeased()
                || held.resizing
                || (want == Interest.INTEREST_CACHE && !read.lazy() && readAt - askedAt > ASKING_NANOS);
    }

    private CompletableFuture<ByteBuf> fetch(Read read, View view, int length, boolean mayCache) {
        return mayCache && !writer.unsynced.isBuffering(0, Long.MAX_VALUE)
                ? read.ahead().read(view, held, read.position(), length)
                : pieces.read(view, read.position(), length);
    }

    /** A read that takes several requests is atomic only while nobody else writes. */
    private CompletableFuture<ByteBuf> insist(Read read) {
        if (holder.backend().nanoTime() - read.deadline() > 0) {
            return Futures.failed(ErrorCode.UNAVAILABLE, "gave up waiting for the file's writers to pause");
        }
        return held.givenUp()
                .thenCompose(free -> ask(true))
                .thenCompose(reply -> isTrusted()
                        ? attempt(read, reply)
                        : holder.backend().delay(INSISTING_PAUSE).thenCompose(paused -> attempt(read, null)));
    }

    private View viewOf(MetadataReply fresh) {
        View known = view();
        return known != null
                ? known
                : withOwnWrites(new View(fresh.getAttributes().getSize(), fresh.getContent()));
    }

    private @Nullable View view() {
        if (writer.claim.claim() == Claim.CLAIM_BUFFER) {
            return new View(writer.claim.size(), writer.claim.content());
        }
        Attributes attributes = held.attributes();
        Content content = held.content();
        return attributes == null || content == null ? null : withOwnWrites(new View(attributes.getSize(), content));
    }

    private View withOwnWrites(View committed) {
        return writer.isAhead() ? writer.claim.overlay(committed) : committed;
    }
}
