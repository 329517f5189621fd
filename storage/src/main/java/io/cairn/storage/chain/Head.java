package io.cairn.storage.chain;

import io.cairn.protocol.Limits;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.ClientState;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Forward;
import io.cairn.protocol.wire.KeptAnswer;
import io.cairn.protocol.wire.LogEntry;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.RequestId;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * Decides and numbers an active chain's mutations. A refusal goes down the chain like any other, so that it is the
 * answer for good.
 */
final class Head {
    private static final long MAX_DISK_BYTES_IN_FLIGHT = 64 << 20;
    private static final int MAX_WAITERS = 4096;
    /** Other heads fill the same disks, so each has only this part of their free space in flight. */
    private static final int FREE_SPACE_SHARE = 8;

    /** Writes that yield leave this part of a disk to the others, up to a limit. */
    private static final int SPARED_SHARE = 20;

    private static final long MAX_SPARED_BYTES = 1 << 30;

    private record Waiter(long sequence, Request request, KeptAnswer answer) {}

    private final Term term;
    private final Host host;
    private final Copy copy;
    private final Room room;
    private final Sessions sessions;
    private final Flights flights;
    private final Queue<Waiter> waiters = new ArrayDeque<>();

    Head(Term term, Reads reads) {
        this.term = term;
        this.host = term.host;
        this.copy = term.copy;
        this.room = new Room(term);
        this.sessions = new Sessions(term);
        this.flights = new Flights(term, reads, this::answerCommitted);
    }

    /** False if there is no room for the mutation now. */
    boolean submit(Mutation mutation, Request request) {
        int bytes =
                mutation.hasCopy() ? Limits.COPY_STEP_BYTES : request.payload().readableBytes();
        long free = room.freeBytesFor(request);
        long limit = Math.min(MAX_DISK_BYTES_IN_FLIGHT, free / FREE_SPACE_SHARE);
        if (free == Room.UNKNOWN
                || waiters.size() >= MAX_WAITERS
                || !flights.admits(Window.weight(mutation, bytes))
                || (bytes <= free && host.bytesInFlight > 0 && host.bytesInFlight + bytes > limit)) {
            return false;
        }
        RequestId id = mutation.getId();
        ClientState client = sessions.of(id);
        KeptAnswer kept = Sessions.answerTo(id, client);
        if (kept != null) {
            term.note(Incident.DUPLICATE_ANSWERED);
            answerWhenCommitted(request, kept);
        } else if (Sessions.isForgotten(mutation, client)) {
            answerWhenCommitted(request, Decision.FORGOTTEN.answer());
        } else if (!Sessions.hasRoom(id, client)) {
            request.fail(ErrorCode.UNAVAILABLE, "the client has too many answers that it has not confirmed");
        } else {
            start(mutation, request, client, decide(mutation, bytes, free));
        }
        return true;
    }

    void receive(ChainMessage message) {
        if (message.hasSynced()) {
            room.hear(message.getFrom(), message.getSynced());
        }
        flights.receive(message);
    }

    void tick() {
        room.tick();
        flights.tick();
        if (flights.admits(0)) {
            forget(sessions.nextSilent());
        }
    }

    void stop() {
        flights.stop();
        waiters.forEach(waiter -> host.refuseStale(waiter.request()));
        waiters.clear();
    }

    private Decision decide(Mutation mutation, int bytes, long free) {
        Decision decision = Decision.of(mutation, bytes, copy.id, host.store);
        long spared = mutation.getWrite().getYields()
                ? Math.min(MAX_SPARED_BYTES, host.store.capacityBytes() / SPARED_SHARE)
                : 0;
        if (decision.storedBytes() + spared <= free) {
            return decision;
        }
        term.note(Incident.NO_SPACE);
        return Decision.NO_SPACE;
    }

    private void start(Mutation mutation, Request request, ClientState client, Decision decision) {
        Forward.Builder forward = Forward.newBuilder()
                .setTrace(request.trace())
                .setEntry(nextEntry().addAllEffects(decision.effects()).addClients(client.getClient()))
                .addClients(sessions.withAnswer(client, mutation.getId(), decision.answer()));
        ByteBuf payload = request.payload();
        ByteBuf stored = Unpooled.EMPTY_BUFFER;
        if (decision.storedBytes() > 0 && !mutation.hasCopy()) {
            stored = payload.slice(payload.readerIndex(), decision.storedBytes());
            forward.setChecksums(
                    mutation.hasAppend()
                            ? Checksums.of(decision.answer().getStart(), stored)
                            : mutation.getWrite().getChecksums());
        }
        // The client's checksums are verified after the new ones are made, so the bytes are never without a guard.
        if (mutation.hasAppend() && !Checksums.match(mutation.getAppend().getChecksums(), 0, payload)) {
            request.fail(Validation.GARBLED);
            return;
        }
        flights.launch(forward, stored);
        answerWhenCommitted(request, decision.answer());
    }

    private void forget(List<ClientState> silent) {
        if (silent.isEmpty()) {
            return;
        }
        term.note(Incident.CLIENTS_FORGOTTEN);
        LogEntry.Builder entry = nextEntry();
        Forward.Builder forward = Forward.newBuilder();
        for (ClientState client : silent) {
            entry.addClients(client.getClient());
            entry.setForgottenEpoch(Math.max(entry.getForgottenEpoch(), client.getHeardEpoch()));
            forward.addClients(ClientState.newBuilder().setClient(client.getClient()));
        }
        flights.launch(forward.setEntry(entry), Unpooled.EMPTY_BUFFER);
    }

    private LogEntry.Builder nextEntry() {
        return LogEntry.newBuilder()
                .setPosition(Names.position(term.version(), copy.sequence() + 1))
                .setPreviousVersion(copy.position.getVersion())
                .setForgottenEpoch(copy.forgottenEpoch);
    }

    private void answerWhenCommitted(Request request, KeptAnswer answer) {
        if (copy.committed == copy.sequence()) {
            Decision.tell(request, answer);
        } else {
            waiters.add(new Waiter(copy.sequence(), request, answer));
        }
    }

    private void answerCommitted() {
        while (!waiters.isEmpty() && waiters.element().sequence() <= copy.committed) {
            Waiter waiter = waiters.remove();
            Decision.tell(waiter.request(), waiter.answer());
        }
        host.held.retry();
    }
}
