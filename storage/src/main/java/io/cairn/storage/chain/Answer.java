package io.cairn.storage.chain;

import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.ListClients;
import io.cairn.protocol.wire.ListObjects;
import io.cairn.protocol.wire.LogEntry;
import io.cairn.protocol.wire.ObjectRange;
import io.cairn.protocol.wire.Piece;
import io.cairn.protocol.wire.Query;
import io.cairn.protocol.wire.QueryResult;
import io.cairn.storage.store.ReadResult;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A serving member's answer to one {@link Query}. All of it shows the copy as it stood when the query came. */
final class Answer {
    private final Term term;
    private final Copy copy;
    private final long asker;
    private final Runnable onDamage;
    private final QueryResult.Builder result;
    private final List<ByteBuf> payload = new ArrayList<>();
    private int partsMissing = 1;

    private Answer(Term term, long asker, long id, Runnable onDamage) {
        this.term = term;
        this.copy = term.copy;
        this.asker = asker;
        this.onDamage = onDamage;
        this.result = QueryResult.newBuilder()
                .setId(id)
                .setPosition(copy.position)
                .setCommitted(copy.committed)
                .setForgottenEpoch(copy.forgottenEpoch);
    }

    static void send(Term term, long asker, Query query, Runnable onDamage) {
        Answer answer = new Answer(term, asker, query.getId(), onDamage);
        answer.gather(query);
        answer.partDone();
    }

    private void gather(Query query) {
        if ((query.hasHorizon() && !copy.passed(query.getHorizon()))
                || (query.hasLogAfter() && !copy.passed(query.getLogAfter()))) {
            result.setOutcome(QueryResult.Outcome.NOT_IN_LOG);
            return;
        }
        switch (query.getSubjectCase()) {
            case LOG_AFTER -> listLog(query.getLogAfter().getSequence());
            case OBJECTS -> {
                ListObjects list = query.getObjects();
                copy.objects(list.hasAfter() ? Names.id(copy.id, list.getAfter()) : null)
                        .forEach(object -> result.addPieces(Names.piece(object.id(), object.stat())));
            }
            case CLIENTS -> {
                ListClients list = query.getClients();
                result.addAllClients(copy.clients(list.hasAfter() ? list.getAfter() : null));
            }
            case FETCH -> {
                query.getFetch().getClientsList().forEach(client -> result.addClients(copy.client(client)));
                query.getFetch()
                        .getRangesList()
                        .forEach(range -> fetch(range, query.getFetch().getSalvage()));
            }
            case SUBJECT_NOT_SET -> {}
        }
    }

    private void listLog(long after) {
        Window window = new Window(term.host.sizes);
        LogEntry entry = copy.entry(after + 1);
        while (entry != null && window.admits(Window.weight(entry))) {
            window.add(Window.weight(entry));
            result.addEntries(entry);
            entry = copy.entry(entry.getPosition().getSequence() + 1);
        }
    }

    private void fetch(ObjectRange range, boolean salvage) {
        int index = payload.size();
        payload.add(Unpooled.EMPTY_BUFFER);
        result.addPieces(Piece.newBuilder().setObject(range.getObject()));
        partsMissing++;
        ObjectId object = Names.id(copy.id, range.getObject());
        Consumer<ReadResult<ByteBuf>> onRead = read -> {
            if (read instanceof ReadResult.Found<ByteBuf> found) {
                payload.set(index, found.data());
                result.setPieces(
                        index,
                        Names.piece(object, found.stat())
                                .setOffset((int) found.offset())
                                .setLength(found.length())
                                .setChecksums(found.checksums()));
                if (salvage) {
                    result.getPiecesBuilder(index).setSentChecksums(Checksums.of(found.offset(), found.data()));
                }
            } else if (!(read instanceof ReadResult.Absent)) {
                result.setOutcome(QueryResult.Outcome.DAMAGED);
            }
            partDone();
        };
        if (salvage) {
            term.host.store.readStored(object, range.getOffset(), range.getLength(), onRead);
        } else {
            term.host.store.readVerified(object, range.getOffset(), range.getLength(), onRead);
        }
    }

    private void partDone() {
        if (--partsMissing > 0) {
            return;
        }
        if (result.getOutcome() == QueryResult.Outcome.DAMAGED) {
            payload.forEach(ByteBuf::release);
            payload.clear();
            result.clearPieces();
            term.note(Incident.SOURCE_DAMAGED);
            onDamage.run();
        }
        term.send(asker, ChainMessage.newBuilder().setResult(result), payload);
    }
}
