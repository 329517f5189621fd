package io.cairn.metadata.span;

import static io.cairn.protocol.wire.ErrorCode.MALFORMED;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.cairn.consensus.Key;
import io.cairn.consensus.Table;
import io.cairn.metadata.capability.Claims;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Drop;
import io.cairn.metadata.stored.Finish;
import io.cairn.metadata.stored.Forget;
import io.cairn.metadata.stored.Inquiry;
import io.cairn.metadata.stored.Intent;
import io.cairn.metadata.stored.Party;
import io.cairn.metadata.stored.PeerReply;
import io.cairn.metadata.stored.PeerRequest;
import io.cairn.metadata.stored.RowValue;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import java.io.UncheckedIOException;

/** Answers another shard's request, in one try. */
public final class Participant {
    /** Is shown each row that another shard's transaction writes here. */
    @FunctionalInterface
    public interface Absorber {
        void absorb(Table<?> table, Key key, boolean present);
    }

    private final SpanningTransaction span;
    private final Links links;
    private final Guard guard;
    private final Custody custody;
    private final Absorber absorber;

    public Participant(SpanningTransaction span, Guard guard, Custody custody, Absorber absorber) {
        this.span = span;
        this.links = span.links;
        this.guard = guard;
        this.custody = custody;
        this.absorber = absorber;
    }

    /** Has every other shard recall its claims on directories, whose holders plan files by the policy that was. */
    public static void requireUnbuffered(SpanningTransaction span) {
        if (!span.isAlone()) {
            span.askAll(wrap(PeerRequest.newBuilder().setUnbuffer(true)));
        }
    }

    static MetadataRequest wrap(PeerRequest.Builder request) {
        return MetadataRequest.newBuilder()
                .setPeer(request.build().toByteString())
                .build();
    }

    static PeerReply unwrap(MetadataReply reply) {
        try {
            return PeerReply.parseFrom(reply.getPeer());
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException("cannot decode another shard's reply", e);
        }
    }

    public MetadataReply.Builder answer(ByteString bytes) throws Refusal {
        PeerRequest request = parse(bytes);
        PeerReply.Builder reply = PeerReply.newBuilder();
        switch (request.getOperationCase()) {
            case FETCH -> new Lending(span, guard, custody, request.getFetch()).answer(reply);
            case FINISH -> finish(request.getFinish());
            case RELEASE -> release(request.getRelease());
            case INQUIRY -> reply.setAborted(hasAborted(request.getInquiry()));
            case DROP -> drop(request.getDrop());
            case FORGET -> forget(request.getForget());
            case UNBUFFER -> unbuffer();
            case OPERATION_NOT_SET -> throw unknown();
        }
        return MetadataReply.newBuilder().setPeer(reply.build().toByteString());
    }

    private void finish(Finish finish) {
        Key ticket = Key.of(finish.getTicket());
        Intent intent = span.stored.get(Tables.INTENTS, ticket);
        if (intent != null) {
            Rows.apply(span.stored, intent, finish.getWritesList());
            span.stored.delete(Tables.INTENTS, ticket);
            span.onSealed(() -> {
                links.unlock(intent);
                for (RowValue write : finish.getWritesList()) {
                    absorber.absorb(
                            Tables.byId(write.getRow().getTable()), Rows.keyOf(write.getRow()), write.hasValue());
                }
            });
        }
    }

    private void release(Party party) {
        Latches.Grant grant = links.latches.of(party);
        links.latches.end(party);
        if (grant != null) {
            finish(Finish.newBuilder().setTicket(grant.ticket()).build());
        }
    }

    private boolean hasAborted(Inquiry inquiry) {
        Key row = Outbox.keyOf(inquiry.getParticipant(), inquiry.getTicket());
        if (links.coordinator().isDeciding(inquiry.getParty()) || span.stored.get(Tables.OUTBOX, row) != null) {
            return false;
        }
        links.fence(span.stored); // Fails if a later leader might be deciding it.
        return true;
    }

    private void drop(Drop drop) {
        for (long directory : drop.getDirectoriesList()) {
            links.reshaped(directory);
            StoredCopies.delete(span.stored, directory);
        }
        links.fence(span.stored);
    }

    private void forget(Forget forget) {
        forget.getInodesList().forEach(inode -> span.local().delete(Tables.FORWARDS, Key.of(inode)));
    }

    /** The asker keeps its directory from being copied meanwhile, which the holders may need to commit their files. */
    private void unbuffer() throws Refusal {
        span.sites.hand.servesHolder = true;
        guard.requireUnclaimed(new Claims(span, guard).directories());
    }

    private static PeerRequest parse(ByteString bytes) throws Refusal {
        try {
            return PeerRequest.parseFrom(bytes);
        } catch (InvalidProtocolBufferException _) {
            throw unknown();
        }
    }

    static Refusal unknown() {
        return new Refusal(MALFORMED, "unknown request from another shard. Check that all nodes run the same Cairn.");
    }
}
