package io.cairn.storage.chain;

import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Fetch;
import io.cairn.protocol.wire.Query;
import io.cairn.protocol.wire.StorageRequest;
import io.netty.buffer.ByteBuf;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A member of the chain: it activates the version, and then passes on mutations and answers reads. */
final class Serving implements Part {
    private final Term term;
    private final boolean isHead;
    private final Reads reads;
    private @Nullable Activation activation;
    private @Nullable Head head;
    private @Nullable Follower follower;
    private @Nullable Mender mender;
    private boolean active;

    private Serving(Term term) {
        this.term = term;
        this.isHead = term.head() == term.host.id;
        this.reads = new Reads(term);
    }

    static Serving begin(Term term, Map<Long, Long> leaseEnds) {
        Serving serving = new Serving(term);
        Copy copy = term.copy;
        // The manager's word that this copy is whole is wrong if the disk has gone back in time.
        if (term.trusts(term.host.id) && (!copy.isExact() || copy.adoptedVersion < term.group.getActiveVersion())) {
            serving.resign();
        } else if (term.group.getReadOnly()) {
            serving.reads.openAlone();
            serving.mender = new Mender(term);
        } else {
            serving.activation = new Activation(term, new OldLeases(term, leaseEnds), serving::follow, serving::resign);
            serving.activation.begin();
        }
        return serving;
    }

    @Override
    public void activate() {
        if (active || activation == null) {
            return;
        }
        active = true;
        reads.commit(activation.adoptedSequence());
        activation = null;
        reads.open();
        mender = new Mender(term);
        if (isHead) {
            head = new Head(term, reads);
        }
    }

    @Override
    public Held.Attempt serve(StorageRequest message, Request request) {
        if (message.hasRead()) {
            return reads.answer(message.getRead(), request) ? Held.Attempt.DONE : Held.Attempt.EARLY;
        }
        if (message.hasCheck()) {
            if (mender == null) {
                return Held.Attempt.EARLY;
            }
            mender.serve(message.getCheck(), request);
        } else if (term.group.getReadOnly()) {
            request.fail(ErrorCode.UNAVAILABLE, "writing needs two copies, but group " + term.copy.id + " has one");
        } else if (!isHead) {
            request.fail(ErrorCode.UNAVAILABLE, "this disk is not the head of group " + term.copy.id);
        } else if (head == null) {
            return Held.Attempt.EARLY;
        } else if (!head.submit(message.getMutation(), request)) {
            return Held.Attempt.CROWDED;
        }
        return Held.Attempt.DONE;
    }

    @Override
    public void receive(ChainMessage message, ByteBuf payload) {
        if (term.isOver()) {
            return;
        }
        switch (message.getKindCase()) {
            case FORWARD, COMMITTED -> {
                if (follower != null) {
                    follower.receive(message, payload);
                }
            }
            case SYNCED, AWAITED -> {
                if (head != null) {
                    head.receive(message);
                }
            }
            case STANDING, SURRENDER, RESULT -> {
                if (activation != null) {
                    activation.receive(message, payload);
                } else if (mender != null && message.hasResult()) {
                    mender.receive(message.getResult(), payload);
                }
            }
            case QUERY -> answer(message.getFrom(), message.getQuery());
            case RECALL, KIND_NOT_SET -> {}
        }
    }

    @Override
    public void tick() {
        if (term.isOver()) {
            if (term.host.every(Timing.DISK_TICKS_TO_REPEAT)) {
                term.tell(ChainEvent.Kind.UNFIT);
            }
            return;
        }
        reads.tick();
        if (mender != null) {
            mender.tick();
        }
        if (head != null) {
            head.tick();
        } else if (activation != null) {
            activation.tick();
        }
    }

    @Override
    public @Nullable Mender mender() {
        return mender;
    }

    @Override
    public void stop() {
        reads.close();
        if (mender != null) {
            mender.stop();
        }
        mender = null;
        if (head != null) {
            head.stop();
        }
        head = null;
        activation = null;
    }

    /** Mutations may come before the map that says that the version is active. */
    private void follow() {
        if (!isHead) {
            follower = new Follower(term, reads);
        }
    }

    private void answer(long asker, Query query) {
        if (!active && !term.trusts(term.host.id)) {
            return;
        }
        // What a trusted member lacks was never acknowledged, so the chain can go on from that member's log instead.
        Runnable onDamage = !active && term.trusts(asker) ? term.ifCurrent(this::resign) : () -> mend(query.getFetch());
        Answer.send(term, asker, query, onDamage);
    }

    private void mend(Fetch failed) {
        if (mender != null) {
            failed.getRangesList().forEach(mender::suspect);
        }
    }

    /** Stops at once, since nobody waits out the leases of a member that has called itself unfit. */
    private void resign() {
        term.end();
        stop();
        term.note(Incident.COPY_UNFIT);
        term.tell(ChainEvent.Kind.UNFIT);
    }
}
