package io.cairn.storage.chain;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.ClientState;
import io.cairn.protocol.wire.ListClients;
import io.cairn.protocol.wire.ListObjects;
import io.cairn.protocol.wire.Piece;
import io.cairn.protocol.wire.Query;
import io.cairn.protocol.wire.QueryResult;
import io.cairn.storage.store.ListedObject;
import io.cairn.storage.store.Stamp;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds a copy that the source's log cannot bring forward. It walks both lists of objects and transfers those whose
 * stamps differ. Between pages it replays the log onto the objects that are done, so a busy group is no obstacle.
 */
final class Comparison {
    private static final int CHUNKS_PER_PAGE = 16;

    private final Term term;
    private final Copy copy;
    private final Source source;
    private final Runnable onDone;

    private Comparison(Term term, Source source, Runnable onDone) {
        this.term = term;
        this.copy = term.copy;
        this.source = source;
        this.onDone = onDone;
    }

    /** When this is done, the copy lacks only what a {@link Replay} brings. */
    static void begin(Term term, Source source, Runnable onDone) {
        term.note(Incident.OBJECTS_COMPARED);
        term.copy.forgetHistory(term.ifCurrent(new Comparison(term, source, onDone)::start));
    }

    private void start() {
        source.ask(Query.newBuilder().setClients(ListClients.getDefaultInstance()), (result, _) -> {
            copy.position = result.getPosition();
            copy.committed = result.getCommitted();
            copy.forgottenEpoch = result.getForgottenEpoch();
            storeClients(result);
        });
    }

    private void storeClients(QueryResult result) {
        List<ClientState> page = result.getClientsList();
        copy.horizon = result.getPosition();
        copy.commit(List.of(), List.of(), page, term.ifCurrent(() -> {
            if (isFull(page)) {
                ListClients.Builder next =
                        ListClients.newBuilder().setAfter(page.getLast().getClient());
                source.askOnward(Query.newBuilder().setClients(next), (more, _) -> storeClients(more));
            } else {
                compareAfter(null);
            }
        }));
    }

    private void compareAfter(@Nullable ObjectId done) {
        ListObjects.Builder list = ListObjects.newBuilder();
        if (done != null) {
            list.setAfter(Names.key(done));
        }
        source.askOnward(Query.newBuilder().setObjects(list), (result, _) -> {
            copy.horizon = result.getPosition();
            Transfer transfer = new Transfer(term, source);
            ObjectId last = compare(copy.objects(done), result.getPiecesList(), transfer);
            transfer.run(() -> pageDone(last));
        });
    }

    /** Queues what differs, and returns the last object that this covers, or null if it covers all the rest. */
    private @Nullable ObjectId compare(List<ListedObject> ours, List<Piece> theirs, Transfer transfer) {
        NavigableMap<ObjectId, Integer> differing = new TreeMap<>(Names.ORDER);
        Map<ObjectId, Stamp> stamps = new HashMap<>();
        for (ListedObject object : ours) {
            differing.put(object.id(), 0);
            stamps.put(object.id(), object.stat().stamp());
        }
        for (Piece piece : theirs) {
            ObjectId object = Names.id(copy.id, piece.getObject());
            if (Names.stamp(piece).equals(stamps.get(object))) {
                differing.remove(object);
            } else {
                differing.put(object, piece.getObjectLength());
            }
        }
        // Past the end of a full page, that side's objects are not known.
        TreeSet<ObjectId> ends = new TreeSet<>(Names.ORDER);
        if (isFull(ours)) {
            ends.add(ours.getLast().id());
        }
        if (isFull(theirs)) {
            ends.add(Names.id(copy.id, theirs.getLast().getObject()));
        }
        ObjectId end = ends.pollFirst();
        long room = (long) CHUNKS_PER_PAGE * term.host.sizes.chunkBytes();
        for (Map.Entry<ObjectId, Integer> object :
                (end == null ? differing : differing.headMap(end, true)).entrySet()) {
            transfer.add(object.getKey(), object.getValue());
            room -= object.getValue();
            if (room <= 0) {
                return object.getKey();
            }
        }
        return end;
    }

    private void pageDone(@Nullable ObjectId last) {
        if (last == null) {
            copy.partial = false;
            copy.save(term.ifCurrent(onDone));
        } else {
            new Replay(term, source)
                    .toEnd(
                            Resync.MAX_PAGES,
                            object -> Names.ORDER.compare(object, last) <= 0,
                            () -> compareAfter(last));
        }
    }

    private boolean isFull(List<?> page) {
        return page.size() == term.host.sizes.pageEntries();
    }
}
