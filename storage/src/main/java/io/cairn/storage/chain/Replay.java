package io.cairn.storage.chain;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.Effect;
import io.cairn.protocol.wire.Fetch;
import io.cairn.protocol.wire.LogEntry;
import io.cairn.protocol.wire.ObjectRange;
import io.cairn.protocol.wire.Piece;
import io.cairn.protocol.wire.Query;
import io.cairn.storage.store.ObjectChange;
import io.cairn.storage.store.Stamp;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Brings a copy forward along its source's log. The log holds no bytes, so each write is redone with the bytes that
 * the source has now. Those may be from later mutations, and the copy is exact again once it has replayed them too.
 */
final class Replay {
    private final Copy copy;
    private final Term term;
    private final Source source;

    Replay(Term term, Source source) {
        this.term = term;
        this.copy = term.copy;
        this.source = source;
    }

    /** Reaches a source that stands still in one commit, so that a crash leaves the copy exact, or changes nothing. */
    void atOnce(Runnable onDone, Runnable onTooFar) {
        source.askOnward(Query.newBuilder().setLogAfter(copy.position), (page, _) -> {
            List<LogEntry> entries = page.getEntriesList();
            if (entries.isEmpty() || entries.getLast().getPosition().equals(page.getPosition())) {
                redo(entries, _ -> true, onDone);
            } else {
                onTooFar.run();
            }
        });
    }

    /**
     * Replays until the log has no more, or so many pages are done.
     *
     * @param present the objects to change; others are yet to be copied
     */
    void toEnd(int pages, Predicate<ObjectId> present, Runnable onDone) {
        source.askOnward(Query.newBuilder().setLogAfter(copy.position), (page, _) -> {
            if (page.getEntriesCount() == 0) {
                onDone.run();
                return;
            }
            term.note(Incident.LOG_REPLAYED);
            redo(page.getEntriesList(), present, pages == 1 ? onDone : () -> toEnd(pages - 1, present, onDone));
        });
    }

    private void redo(List<LogEntry> entries, Predicate<ObjectId> present, Runnable onDurable) {
        record Step(Effect effect, Stamp stamp) {}
        List<Step> steps = new ArrayList<>();
        Set<Long> clients = new LinkedHashSet<>();
        Fetch.Builder fetch = Fetch.newBuilder();
        for (LogEntry entry : entries) {
            clients.addAll(entry.getClientsList());
            for (Effect effect : entry.getEffectsList()) {
                if (present.test(Names.id(copy.id, effect.getObject()))) {
                    steps.add(new Step(effect, Names.stamp(effect.getEra(), entry.getPosition())));
                    fetch.addRanges(ObjectRange.newBuilder()
                            .setObject(effect.getObject())
                            .setOffset(effect.getOffset())
                            .setLength(effect.getLength()));
                }
            }
        }
        source.askOnward(Query.newBuilder().setFetch(fetch.addAllClients(clients)), (result, bytes) -> {
            List<ObjectChange> changes = new ArrayList<>();
            for (int i = 0; i < steps.size(); i++) {
                Step step = steps.get(i);
                Piece piece = result.getPieces(i);
                Stamp stamp = Names.stamp(piece).equals(step.stamp()) ? step.stamp() : Names.UNSETTLED;
                changes.add(copy.change(
                        step.effect(),
                        piece.getOffset(),
                        bytes.get(i),
                        piece.getChecksums(),
                        stamp,
                        Copy.Place.BACKUP));
            }
            copy.horizon = result.getPosition();
            copy.committed = Math.min(result.getCommitted(), copy.sequence() + entries.size());
            copy.commit(changes, entries, result.getClientsList(), term.ifCurrent(onDurable));
        });
    }
}
