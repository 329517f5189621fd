package io.cairn.storage.chain;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.storage.store.ListedObject;
import io.cairn.storage.store.ObjectChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Empties a copy, a page at a time. */
final class Removal {
    private Removal() {}

    static void begin(Term term, Runnable onEmpty) {
        term.note(Incident.COPY_REMOVED);
        term.copy.forgetHistory(term.ifCurrent(() -> removeAfter(null, term, onEmpty)));
    }

    private static void removeAfter(@Nullable ObjectId last, Term term, Runnable onEmpty) {
        List<ListedObject> page = term.copy.objects(last);
        if (page.isEmpty()) {
            term.copy.vanish(term.ifCurrent(onEmpty));
            return;
        }
        List<ObjectChange> deletes = page.stream()
                .<ObjectChange>map(object -> new ObjectChange.Delete(object.id()))
                .toList();
        term.copy.commit(
                deletes,
                List.of(),
                List.of(),
                term.ifCurrent(() -> removeAfter(page.getLast().id(), term, onEmpty)));
    }
}
